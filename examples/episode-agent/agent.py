"""Play TextWorldExpress games with no memory, with flat search and with Recollect's next steps.

Memory is filled with the walkthroughs of training games. The agent then plays
games of the test fold, with the same policy whatever its memory. It uses no
language model, so the scores show what the suggestions alone are worth.
"""

import argparse
import os
import random
import statistics
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from textworld_express import TextWorldExpressEnv

from memories import Episode, FlatSearch, Memory, NextSteps, NoMemory, RecollectError, Step, words

GAMES = {
    "cookingworld": "numLocations=1,numIngredients=2,numDistractorItems=3,includeDoors=0,limitInventorySize=0",
    "peckingorder": "",
    "twc": "numLocations=1,numItemsToPutAway=2,includeDoors=0",
}
MOVES = 30


@dataclass(frozen=True)
class Result:
    score: float
    won: bool


def state_of(info: dict[str, Any]) -> str:
    return " ".join(f"{info['observation']} {info['inventory']}".split())


def choose(
    valid: Sequence[str], state: str, suggestions: Sequence[str], tried: Counter[str], rng: random.Random
) -> str:
    """Pick the valid action that is most like the suggestions.

    An action that names something in view gets a little more, and one that has
    been tried in this very state gets less. Ties are broken at random.
    """

    def appeal(action: str) -> float:
        own = words(action)
        likeness = sum(len(own & words(s)) / len(own | words(s)) / rank for rank, s in enumerate(suggestions, 1))
        in_view = len(own & words(state)) / len(own)
        return likeness + 0.2 * in_view - tried[action] + 0.05 * rng.random()

    return max(sorted(valid), key=appeal)


def walkthrough(env: TextWorldExpressEnv, game: str, seed: int) -> Episode:
    """Play a training game by the environment's own solution."""
    _, info = env.reset(seed=seed, gameFold="train", gameName=game, gameParams=GAMES[game], generateGoldPath=True)
    steps: list[Step] = []
    for action in env.getGoldActionSequence():
        steps.append({"state": state_of(info), "action": action})
        *_, info = env.step(action)
    return {"id": f"{game}-{seed}", "task": info["taskDescription"], "reward": info["score"], "steps": steps}


def play(env: TextWorldExpressEnv, game: str, fold: str, seed: int, memory: Memory) -> Result:
    """Play an unseen game, asking the memory before every move."""
    _, info = env.reset(seed=seed, gameFold=fold, gameName=game, gameParams=GAMES[game])
    rng = random.Random(seed)
    actions: list[str] = []
    tried: dict[str, Counter[str]] = {}
    best = 0.0
    for _ in range(MOVES):
        state = state_of(info)
        suggestions = memory.suggest(info["taskDescription"], state, actions)
        action = choose(info["validActions"], state, suggestions, tried.setdefault(state, Counter()), rng)
        tried[state][action] += 1
        actions.append(action)
        *_, done, info = env.step(action)
        best = max(best, info["score"])
        if done:
            break
    return Result(best, info["tasksuccess"])


def summary(results: Sequence[Result]) -> str:
    return f"{statistics.mean(r.score for r in results):.2f}, won {sum(r.won for r in results)}/{len(results)}"


def compare(env: TextWorldExpressEnv, args: argparse.Namespace) -> None:
    episodes = [walkthrough(env, game, seed) for game in GAMES for seed in env.getValidSeedsTrain()[: args.train]]
    solved = [episode for episode in episodes if episode["reward"] >= 1]
    recollect = NextSteps(args.url, args.space, os.environ.get("RECOLLECT_API_KEY"))
    recollect.record(episodes)
    print(f"recorded {len(episodes)} walkthroughs, {len(solved)} of them won", file=sys.stderr)

    seeds = (env.getValidSeedsTest() if args.fold == "test" else env.getValidSeedsDev())[: args.test]
    memories: dict[str, Memory] = {"no memory": NoMemory(), "flat search": FlatSearch(solved), "next steps": recollect}
    print("".join(f"{title:<20}" for title in ["memory", *GAMES, "all"]).rstrip())
    for name, memory in memories.items():
        by_game = [[play(env, game, args.fold, seed, memory) for seed in seeds] for game in GAMES]
        cells = [summary(results) for results in [*by_game, [r for results in by_game for r in results]]]
        print("".join(f"{cell:<20}" for cell in [name, *cells]).rstrip(), flush=True)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("give a number of 1 or more")
    return int(text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--url", default="http://127.0.0.1:8420", help="of the Recollect server")
    parser.add_argument("--space", default="episode-agent", help="where the walkthroughs are recorded")
    parser.add_argument("--train", type=positive, default=60, help="training games of each kind")
    parser.add_argument("--test", type=positive, default=20, help="unseen games of each kind")
    parser.add_argument("--fold", choices=["dev", "test"], default="test", help="of the unseen games")
    args = parser.parse_args()
    try:
        compare(TextWorldExpressEnv(envStepLimit=100), args)
    except RecollectError as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
