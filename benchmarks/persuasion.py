"""PersuasionForGood as published, with only its mapping: the mined actions against its strategies, and the verdict.

    python -m benchmarks.persuasion DIR [--seeds 3]

Its authors labelled each sentence of 300 dialogues. A turn's label here is that of its longest sentence.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
import yaml
from benchmarks.commands import dialoop
from benchmarks.phases import DATA
from sklearn.metrics import adjusted_mutual_info_score, normalized_mutual_info_score

CORPUS = DATA / "persuasion_for_good"
MAPPING = {
    "conversation": "B2",
    "speaker": "B4",
    "text": "Unit",
    "agents": [0],
    "customers": [1],
    "outcome_file": str(CORPUS / "FullData/full_info.csv"),
    "outcome": "B6",
    "outcome_rows": {"B4": 1},
}


def strategies():
    sentences = (
        pl.read_excel(CORPUS / "AnnotatedData/300_dialog.xlsx", columns=["B2", "B4", "Turn", "Unit", "er_label_1"])
        .filter(pl.col("B4") == 0)
        .drop_nulls("er_label_1")
    )
    longest = pl.col("er_label_1").sort_by(pl.col("Unit").str.len_chars(), maintain_order=True).last()
    positions = pl.read_csv(CORPUS / "FullData/full_dialog.csv").with_columns(turn=pl.int_range(pl.len()).over("B2"))
    labelled = sentences.group_by("B2", "Turn", "B4").agg(strategy=longest).join(positions, ["B2", "Turn", "B4"])
    return labelled.select("strategy", "turn", conversation_id="B2").sort("conversation_id", "turn")


def agreement(strategy, action):
    pairs = pl.DataFrame({"strategy": strategy, "action": action}).group_by("strategy", "action").len()
    purity = pairs.group_by("action").agg(pl.col("len").max())["len"].sum() / len(action)
    nmi, ami = normalized_mutual_info_score(strategy, action), adjusted_mutual_info_score(strategy, action)
    return f"NMI {nmi:.3f}, adjusted {ami:.3f}, purity {purity:.3f}"


def main(options):
    root, labelled = options.directory, strategies()
    root.mkdir(parents=True, exist_ok=True)
    settings = {"task": "logs", "data": {"paths": [str(CORPUS / "FullData/full_dialog.csv")]}, "mapping": MAPPING}
    (root / "dialoop.yaml").write_text(yaml.safe_dump(settings), encoding="utf-8")
    print(dialoop("validate", root, "--json"))
    for seed in range(options.seeds):
        (root / "catalogue.yaml").unlink(missing_ok=True)
        result = dialoop("run", root, "--json", f"--set=seed={seed}")
        turns = labelled.join(pl.read_parquet(result["artifacts"]["turn_labels"]), ["conversation_id", "turn"])
        strategy, action = turns["strategy"], turns["action"]
        print(f"seed {seed}: {len(turns):,} turns, {strategy.n_unique()} labels, {action.n_unique()} actions")
        print(f"  mined:    {agreement(strategy, action)}")
        print(f"  shuffled: {agreement(strategy, action[np.random.default_rng(seed).permutation(len(action))])}")
        arms = (
            f"{arm} ${{value:.2f}} ({{low:.2f}} to {{high:.2f}})".format_map(result[arm])
            for arm in ("baseline", "candidate")
        )
        print(f"  {result['verdict']}: mean donation,", ", ".join(arms), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("directory", type=lambda path: Path(path).resolve())
    parser.add_argument("--seeds", type=int, default=3)
    main(parser.parse_args())
