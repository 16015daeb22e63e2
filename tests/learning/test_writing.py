from dialoop.learning.finetuning import Tuning, finetune
from dialoop.learning.writing import imitation, reinforcement
from dialoop.text.writer import Writer


def test_imitation_learns_the_usual_reply_and_reward_moves_it_to_the_rare_one(tiny_t5, tmp_path):
    usual, rare = "Ring {0}.", "The number is {0}."
    prompts, wordings = ["phone {0}"] * 12, [usual] * 9 + [rare] * 3
    writer = Writer.trimmed(tiny_t5, [*prompts, *wordings])

    def trained(batches, loss, rate):
        finetune(writer.model, batches, Tuning(rate, precision="fp32"), 0, loss=loss)
        writer.save(tmp_path)
        return Writer.load(tmp_path).write(prompts[:1])

    assert trained(*imitation(writer, prompts, wordings, 100, 0), 1e-2) == [usual]
    assert trained(*reinforcement(writer, prompts, lambda row, wording: float(wording == rare), 15, 0), 5e-3) == [rare]
