"""A causal language model that writes several replies to each prompt, and reads the prompt only once."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, DynamicCache
from transformers.pytorch_utils import Conv1D
from transformers.utils import logging

from dialoop.core.errors import InputError
from dialoop.core.protocols import Floats
from dialoop.text.hardware import best_device, has_bf16

_VOCABULARY = "spoken.json"
_PROMPT_TOKENS, _TOKENS_PER_BATCH = 160, 2048
_TOP_K, _TEMPERATURE = 20, 0.75


class CausalModel:
    """It chooses only among `spoken`, the tokens of its training text: most of GPT-2's output layer is never needed."""

    def __init__(self, model: Any, tokenizer: Any, spoken: Sequence[int]) -> None:
        self.model, self.tokenizer, self.spoken = model, tokenizer, list(spoken)
        self._head = model.get_output_embeddings().weight.detach()[self.spoken]

    @staticmethod
    def pretrained(name: str | Path, dtype: torch.dtype = torch.float32) -> tuple[Any, Any]:
        """The transformers model and its tokenizer."""
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            config = AutoConfig.from_pretrained(name)
            if getattr(config, "activation_function", None) == "gelu_new":
                config.activation_function = "gelu_pytorch_tanh"  # the same function, in one kernel
            model = AutoModelForCausalLM.from_pretrained(name, config=config, dtype=dtype)
            return model.eval(), AutoTokenizer.from_pretrained(name)
        except (OSError, ValueError) as error:
            raise InputError(f"The language model '{name}' could not be loaded. {error}") from None

    @classmethod
    def read(cls, folder: Path) -> Self:
        device = best_device()
        model, tokenizer = cls.pretrained(folder, torch.bfloat16 if has_bf16(device) else torch.float32)
        for layer in model.modules():
            if isinstance(layer, Conv1D):  # laid out as a Linear's, weights meet a few rows a quarter faster
                layer.weight.data = layer.weight.data.T.contiguous().T
        return cls(model.to(device), tokenizer, json.loads((folder / _VOCABULARY).read_bytes()))

    def write(self, folder: Path) -> None:
        self.model.to(torch.bfloat16).save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        (folder / _VOCABULARY).write_text(json.dumps(self.spoken), encoding="utf-8")

    def logits(self, hidden: Tensor) -> Tensor:
        """[..., spoken]."""
        return torch.nn.functional.linear(hidden, self._head.to(hidden.device)).float()

    @torch.inference_mode()
    def choose(self, prompts: Sequence[str], choices: Sequence[str]) -> Floats:
        """[prompts, choices]: the log-odds that each choice, known by its first token, comes next."""
        columns = [self.spoken.index(ids[0]) for ids in self._tokens(choices)]
        found = np.empty((len(prompts), len(choices)), np.float32)
        for rows, ids, present in self._batches(prompts):
            found[rows] = self.logits(self._read(ids, present, None)[:, -1])[:, columns].cpu().numpy()
        return found

    @torch.inference_mode()
    def complete(
        self, prompts: Sequence[str], openings: Sequence[Sequence[str]], seed: int, most: int
    ) -> list[list[str]]:
        """For each prompt, a sampled line after each of its equally many openings, cut at about `most` tokens."""
        random, found = torch.Generator(self.model.device).manual_seed(seed), [list[str]() for _ in prompts]
        for rows, ids, present in self._batches(prompts):
            forced = [self._tokens(openings[row]) for row in rows]
            for row, lines, starts in zip(rows, self._sample(ids, present, forced, most, random), forced, strict=True):
                texts = (self.tokenizer.decode(line[len(start) :]) for line, start in zip(lines, starts, strict=True))
                found[row] = [text.partition("\n")[0].strip() for text in texts]
        return found

    def _sample(
        self, ids: Tensor, present: Tensor, openings: list[list[list[int]]], most: int, random: torch.Generator
    ) -> list[list[list[int]]]:
        """A prompt's replies take turns along one sequence, each masked from the others, so they share its cache."""
        device, replies = ids.device, len(openings[0])
        longest = max(len(start) for each in openings for start in each)
        width = longest + most
        padded = [[start + [-1] * (width - len(start)) for start in each] for each in openings]
        tokens, spoken = torch.tensor(padded, device=device), torch.tensor(self.spoken, device=device)
        (newline,), cache = self._tokens(["\n"])[0][-1:], DynamicCache()
        self._read(ids, present, cache)
        own = torch.eye(replies, dtype=torch.bool, device=device)
        rows, seen = torch.arange(len(ids), device=device), present[:, None].expand(-1, replies, -1)
        for step in range(width - 1):
            seen = torch.cat([seen, own.expand(len(rows), -1, -1)], 2)
            hidden = self.model.base_model(
                tokens[rows, :, step],
                cache=cache,
                attention_mask=seen[:, None],
                position_ids=(present[rows].sum(1, keepdim=True) + step).expand(-1, replies),
            ).last_hidden_state
            scores, best = self.logits(hidden).topk(min(_TOP_K, len(spoken)))
            picks = torch.multinomial((scores / _TEMPERATURE).softmax(2).flatten(0, 1), 1, generator=random)
            drawn, given = spoken[best.gather(2, picks.view(-1, replies, 1))[..., 0]], tokens[rows, :, step + 1]
            tokens[rows, :, step + 1] = torch.where(given < 0, drawn, given)
            going = (tokens[rows] != newline).all(2).any(1).nonzero()[:, 0]
            if not len(going):
                break
            if len(going) <= len(rows) - max(len(rows) // 4, 1):
                cache.batch_select_indices(going)
                rows, seen = rows[going], seen[going]
        lines: list[list[list[int]]] = tokens.masked_fill(tokens < 0, newline).tolist()
        return lines

    def _read(self, ids: Tensor, present: Tensor, cache: DynamicCache | None) -> Tensor:
        hidden: Tensor = self.model.base_model(
            ids,
            attention_mask=present,
            position_ids=(present.cumsum(1) - 1).clamp(min=0),
            cache=cache,
            use_cache=cache is not None,
        ).last_hidden_state
        return hidden

    def _batches(self, prompts: Sequence[str]) -> list[tuple[list[int], Tensor, Tensor]]:
        """Rows of like length, padded on the left to a multiple of 8: oneDNN compiles a kernel for every shape."""
        tokens = [ids[-_PROMPT_TOKENS:] for ids in self._tokens(prompts)]
        order, batches = sorted(range(len(tokens)), key=lambda row: -len(tokens[row])), []
        while order:
            width = -(-len(tokens[order[0]]) // 8) * 8
            rows, order = order[: _TOKENS_PER_BATCH // width], order[_TOKENS_PER_BATCH // width :]
            ids = torch.tensor([[-1] * (width - len(tokens[row])) + tokens[row] for row in rows]).to(self.model.device)
            batches.append((rows, ids.clamp(min=0), ids >= 0))
        return batches

    def _tokens(self, texts: Sequence[str]) -> list[list[int]]:
        return self.tokenizer(list(texts), add_special_tokens=False)["input_ids"] if texts else []
