import os
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import GPT2Config, GPT2LMHeadModel, T5Config, T5ForConditionalGeneration

from dialoop.core.settings.project import Project, Settings
from dialoop.learning.finetuning import Tuning, finetune, is_first_process, like_lengths, own_loss
from dialoop.pipeline.blobs import open_blobs
from dialoop.pipeline.step import Job, Run, Step
from dialoop.steps.devices import on_devices

EXACT = Tuning(1e-2, precision="fp32", checkpoint_seconds=0)


def causal():
    torch.manual_seed(0)
    return GPT2LMHeadModel(GPT2Config(vocab_size=8, n_positions=8, n_embd=16, n_layer=1, n_head=2))


def encoder_decoder():
    torch.manual_seed(0)
    sizes = {"d_model": 16, "d_ff": 32, "d_kv": 8, "num_layers": 1, "num_heads": 2}
    return T5ForConditionalGeneration(T5Config(vocab_size=8, decoder_start_token_id=0, **sizes))


def counting(batches):
    """Each token is the one before it plus 1."""
    ids = (torch.randint(8, (batches, 8, 1), generator=torch.Generator().manual_seed(0)) + torch.arange(4)) % 8
    return [{"input_ids": batch, "labels": batch} for batch in ids]


def flat(model):
    return torch.cat([weight.detach().flatten() for weight in model.parameters()])


@pytest.mark.parametrize("make", [causal, encoder_decoder])
def test_learns_to_count(make):
    losses = finetune(make(), counting(100), Tuning(3e-2), 0)
    assert losses[0] > 2 and losses[-1] < 0.2


def test_a_sampling_loss_learns_the_rewarded_token():
    def reinforce(model, prompt):
        policy = torch.distributions.Categorical(logits=model(prompt).logits[:, -1])
        tokens = policy.sample()
        reward = (tokens == 5).float()
        return -(policy.log_prob(tokens) * (reward - reward.mean())).mean()

    model, prompt = causal(), torch.zeros(32, 1, dtype=torch.long)
    finetune(model, [prompt] * 60, Tuning(3e-2), 0, loss=reinforce)
    assert model(prompt[:1]).logits[0, -1].softmax(0)[5] > 0.9


def test_a_resumed_loop_ends_as_an_undisturbed_one(tmp_path):
    def evict(done, total):
        if done == 4:
            raise KeyboardInterrupt

    tuning = Tuning(1e-2, dropout=True, checkpoint_seconds=0)
    whole, resumed, shelf, seen = causal(), causal(), open_blobs(str(tmp_path)), []
    expected = finetune(whole, counting(8), tuning, 0)
    with pytest.raises(KeyboardInterrupt):
        finetune(causal(), counting(8), tuning, 0, checkpoints=shelf, progress=evict)
    found = finetune(resumed, counting(8), tuning, 0, checkpoints=shelf, progress=lambda done, _: seen.append(done))
    assert seen == [5, 6, 7, 8] and found == expected and torch.equal(flat(resumed), flat(whole))


def test_the_time_budget_counts_across_restarts(tmp_path, monkeypatch):
    now = [0.0]

    def slow(model, batch):
        now[0] += 10
        return own_loss(model, batch)

    monkeypatch.setattr("time.monotonic", lambda: now[0])
    tuning, shelf = Tuning(seconds=45, checkpoint_seconds=0), open_blobs(str(tmp_path))
    for _ in range(2):
        assert len(finetune(causal(), counting(50), tuning, 0, loss=slow, checkpoints=shelf)) == 5
    assert now[0] == 50


def tune_and_save(job):
    model = causal()
    losses = finetune(model, counting(8), EXACT, 0, checkpoints=job.checkpoints)
    name = "first" if is_first_process() else "second"
    save_file({"weights": flat(model), "losses": torch.tensor(losses)}, job.outputs["model"] / name)


def test_two_processes_learn_as_one_does_from_batches_twice_the_size(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", f"{Path(__file__).parents[2]}{os.pathsep}{os.environ.get('PYTHONPATH', '')}")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    (output := tmp_path / "model").mkdir()
    project, shelf = Project(tmp_path, Settings(task="logs")), open_blobs(str(tmp_path / "shelf"))
    job = Job(project, Run(""), Step("tune", ""), 0, {}, {}, {"model": output}, shelf, shelf, print)
    on_devices(job, "tests.learning.test_finetuning:tune_and_save", 2)
    first, second, halves = load_file(output / "first"), load_file(output / "second"), counting(8)
    joined = [
        {name: torch.cat([a[name], b[name]]) for name in a} for a, b in zip(halves[::2], halves[1::2], strict=True)
    ]
    assert first["losses"].tolist() == pytest.approx(finetune(causal(), joined, EXACT, 0), abs=1e-3)
    assert torch.equal(first["weights"], second["weights"]) and shelf.names() == ["finetuning"]


def test_batches_hold_each_row_once_an_epoch_within_the_limit():
    lengths = [3, 50, 7, 7, 20, 21, 90, 5]
    batches = like_lengths(lengths, 64, 2.5, 0)
    rows = [row for batch in batches for row in batch]
    assert sorted(rows[:8]) == sorted(rows[8:16]) == list(range(8)) and len(rows) == 20
    assert all(len(batch) == 1 or len(batch) * max(lengths[row] for row in batch) <= 64 for batch in batches)
