import pytest
import torch
from transformers import AutoTokenizer, GPT2Config, GPT2LMHeadModel

from dialoop.text import causal
from dialoop.text.causal import CausalModel

PROMPTS = ["A much longer prompt, which makes the other one need padding:", "Hi", "Hello there", "One", "Two and"]
OPENINGS = [" hold:", " a longer one:", " meet:"]


@pytest.fixture(scope="module")
def language():
    torch.manual_seed(0)
    model = GPT2LMHeadModel(GPT2Config(n_embd=16, n_layer=2, n_head=2, n_positions=64, initializer_range=0.5)).eval()
    return CausalModel(model, AutoTokenizer.from_pretrained("distilbert/distilgpt2"), [198, *range(257, 263)])


@torch.no_grad()
def next_logits(language, ids):
    return language.model(torch.tensor([ids]), logits_to_keep=1).logits[0, -1, language.spoken]


def test_replies_that_share_a_prompts_cache_are_those_written_one_by_one(language, monkeypatch):
    monkeypatch.setattr(causal, "_TOP_K", 1)
    found, encode = language.complete(PROMPTS, [OPENINGS] * len(PROMPTS), 0, 6), language.tokenizer.encode
    for prompt, replies in zip(PROMPTS, found, strict=True):
        for opening, reply in zip(OPENINGS, replies, strict=True):
            written = []
            while len(encode(opening) + written) < 10 and 198 not in written:
                logits = next_logits(language, encode(prompt) + encode(opening) + written)
                written.append(language.spoken[logits.argmax()])
            assert reply == language.tokenizer.decode(written).strip()
    assert len({reply for replies in found for reply in replies}) > 5


def test_a_choice_does_not_depend_on_the_batch(language):
    odds = language.choose(PROMPTS, [language.tokenizer.decode([token]) for token in language.spoken])
    alone = torch.stack([next_logits(language, language.tokenizer.encode(prompt)) for prompt in PROMPTS])
    assert torch.allclose(torch.from_numpy(odds), alone, atol=1e-3)
