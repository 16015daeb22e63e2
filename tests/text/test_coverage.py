import pytest
from transformers import AutoTokenizer

from dialoop.core.errors import InputError
from dialoop.core.settings.method import EncoderSettings
from dialoop.text.coverage import MULTILINGUAL, check_coverage

ENGLISH = ["helo i need a qoute for movng my stuff", "ok 👍👍", "[PHONE]", "how much is a deep clean?"] * 10
FOREIGN = {
    "Chinese": "我想找一家评分高的餐馆吃晚饭",
    "Russian": "Здравствуйте, сколько стоит уборка квартиры?",
    "Korean": "안녕하세요 이사 비용이 얼마인가요",
    "Thai": "สวัสดีครับ ราคาเท่าไหร่",
    "German": "Guten Tag, was kostet eine Reinigung meiner Wohnung?",
}


@pytest.fixture(scope="module")
def tokenizers():
    return {model: AutoTokenizer.from_pretrained(model) for model in (EncoderSettings().model, MULTILINGUAL)}


def test_typos_emoji_and_a_stray_foreign_message_pass(tokenizers):
    check_coverage([*ENGLISH, FOREIGN["Chinese"]], tokenizers[EncoderSettings().model], "default")


@pytest.mark.parametrize("language", FOREIGN)
def test_another_language_needs_the_multilingual_encoder(tokenizers, language):
    texts = [FOREIGN[language]] * 20
    with pytest.raises(InputError, match=f"encoder.model .* {MULTILINGUAL}"):
        check_coverage(texts, tokenizers[EncoderSettings().model], "default")
    check_coverage(texts, tokenizers[MULTILINGUAL], MULTILINGUAL)
