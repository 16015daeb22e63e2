import pytest
import torch
from transformers import BertConfig, BertModel

from dialoop.text.packed import PackedBert


@pytest.mark.parametrize("lengths", [[1], [8], [30, 17, 2, 30, 9]])
@torch.inference_mode()
def test_it_agrees_with_the_padded_model(lengths):
    torch.manual_seed(0)
    sizes = {"hidden_size": 24, "num_hidden_layers": 2, "num_attention_heads": 3, "intermediate_size": 32}
    model = BertModel(BertConfig(vocab_size=50, initializer_range=0.5, **sizes)).eval()
    present = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
    ids = torch.randint(1, 50, present.shape) * present
    expected = model(input_ids=ids, attention_mask=present.long()).last_hidden_state
    torch.testing.assert_close(PackedBert(model)(ids, present.long())[present], expected[present], atol=1e-4, rtol=0)
