import pytest
import torch
from transformers import T5Config, T5ForConditionalGeneration

from dialoop.text import decoding


@pytest.mark.parametrize("kind", [{}, {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False}])
def test_the_lean_loop_writes_what_transformers_writes(kind, monkeypatch):
    monkeypatch.setattr(decoding, "has_bf16", lambda device: False)
    torch.manual_seed(1)
    sizes = {"vocab_size": 12, "d_model": 16, "d_kv": 4, "d_ff": 32, "num_layers": 2, "num_heads": 2}
    model = T5ForConditionalGeneration(
        T5Config(**sizes, **kind, decoder_start_token_id=0, initializer_factor=3.0)
    ).eval()
    ids = torch.randint(2, 12, (24, 7)) * (torch.arange(7) < torch.randint(2, 8, (24, 1)))
    theirs = model.generate(input_ids=ids, attention_mask=ids != 0, max_new_tokens=decoding.MAX_TOKENS)[:, 1:].tolist()
    expected = [row[: row.index(1) + 1] if 1 in row else row for row in theirs]
    assert len(set(map(tuple, expected))) > 3
    assert decoding.Decoder(model).generate(ids, (ids != 0).long()) == expected
    assert decoding.Decoder(model).generate(ids[:1], (ids[:1] != 0).long()) == expected[:1]
