"""A PettingZoo environment, parallel or turn-based, behind the protocol."""

import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from .games import OUT, TO_MOVE, WAITING, Reply, is_board, serve
from .pipes import Refusal, load, pipes

# These only check what salvo checks itself, and take most of a small game's time.
CHECKS = {"OrderEnforcingWrapper", "AssertOutOfBoundsWrapper", "TerminateIllegalWrapper"}
FLATTENED = "Box, Discrete, MultiDiscrete or MultiBinary, or a Tuple or Dict of those"
EXAMPLE = "pettingzoo.classic.connect_four_v3"
MOST_OBSERVED = 65536
ARRAYS = spaces.Box, spaces.MultiBinary
ONE = np.float32(1).tobytes()


def find_maker(name: str) -> Callable[[], Any]:
    try:
        module = load(name)
    except ModuleNotFoundError as error:
        if f"{name}.".startswith(f"{error.name}."):
            raise Refusal(f"there is no file or module {name}: PettingZoo's own are named like {EXAMPLE}") from None
        package = f"'pettingzoo[{name.split('.')[1]}]'" if name.startswith("pettingzoo.") else "it"
        error.add_note(f"pip install {package} for {sys.executable}, or set SALVO_PYTHON to a Python that has it")
        raise
    for maker in "parallel_env", "env":
        if callable(found := getattr(module, maker, None)):
            return found  # type: ignore[no-any-return]
    raise Refusal(f"{name} has neither parallel_env() nor env(): add one that returns its PettingZoo environment")


def make(maker: Callable[[], Any]) -> Any:
    env = maker()
    if not getattr(env, "possible_agents", None):
        raise Refusal(f"{type(env).__name__} has no possible_agents: return a PettingZoo environment that lists them")
    while type(env).__name__ in CHECKS:
        env = env.env
    return env


class Seat:
    """Turns one agent's observations and masks into arrays."""

    def __init__(self, env: Any, agent: Any) -> None:
        self.agent, actions, space = agent, env.action_space(agent), env.observation_space(agent)
        if not isinstance(actions, spaces.Discrete):
            raise Refusal(
                f"the action space of {agent} is a {type(actions).__name__}, and salvo needs a Discrete: "
                "number the choices, or a few steps of a continuous range, in a wrapper"
            )
        self.first, self.actions = int(actions.start), int(actions.n)
        self.key = None
        if isinstance(space, spaces.Dict) and "action_mask" in space.spaces:
            rest = {key: part for key, part in space.spaces.items() if key != "action_mask"}
            self.key = next(iter(rest)) if len(rest) == 1 else None
            space = spaces.Dict(rest) if self.key is None else rest[self.key]
        self.is_bare = not isinstance(space, spaces.Dict)
        self.flatten = flattener(space, agent)
        self.size = int(spaces.flatdim(space))
        if self.size > MOST_OBSERVED:
            raise Refusal(
                f"{agent} observes a {type(space).__name__} of {self.size} numbers, and the limit is {MOST_OBSERVED}: "
                "give it the state of the game, or a smaller picture"
            )
        self.shape = [self.size]
        if isinstance(space, ARRAYS) and len(space.shape) in (2, 3) and is_board(*space.shape[:2]):
            self.shape = [*space.shape, 1][:3]

    def numbers(self, observation: Any) -> bytes:
        try:
            if self.key is not None:
                observation = observation[self.key]
            elif self.is_bare and isinstance(observation, dict):  # PettingZoo's tutorial has no mask in its space
                observation = observation["observation"]
            return self.flatten(observation)
        except (LookupError, TypeError, ValueError) as error:
            raise Refusal(f"the observation of {self.agent} does not fit its space: {error!r}") from None

    def mask(self, observation: Any, info: Mapping[str, Any] | None) -> bytes:
        mask = observation.get("action_mask") if isinstance(observation, Mapping) else None
        if mask is None and info:
            mask = info.get("action_mask")
        if mask is None:
            return b"\1" * self.actions
        return checked(mask, bool, (self.actions,), "action mask", self.agent).tobytes()


def checked(values: Any, dtype: Any, shape: tuple[int, ...], what: str, agent: Any) -> NDArray[Any]:
    numbers = np.asarray(values, dtype)
    if numbers.shape != shape:
        raise Refusal(f"the {what} of {agent} has the shape {numbers.shape}, but its space has {shape}")
    return numbers


def flattener(space: Any, agent: Any) -> Callable[[Any], bytes]:
    """Gives gymnasium's `flatten` as float32 bytes. That takes longer than a small game's turn, and checks nothing."""
    if isinstance(space, ARRAYS):
        shape = space.shape
        return lambda values: checked(values, np.float32, shape, "observation", agent).tobytes()
    if isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
        return one_hot(space, agent)
    if isinstance(space, spaces.Dict | spaces.Tuple):
        keyed = space.spaces.items() if isinstance(space, spaces.Dict) else enumerate(space.spaces)
        parts = [(key, flattener(part, agent)) for key, part in keyed]
        return lambda values: b"".join([flatten(values[key]) for key, flatten in parts])
    raise Refusal(f"{agent} observes a {type(space).__name__}, which has no fixed numbers: use a {FLATTENED}")


def one_hot(space: Any, agent: Any) -> Callable[[Any], bytes]:
    counts = np.ravel(space.n if isinstance(space, spaces.Discrete) else space.nvec).tolist()
    ranges = [range(start, start + count) for start, count in zip(np.ravel(space.start).tolist(), counts, strict=True)]
    size = 4 * sum(counts)

    def flatten(values: Any) -> bytes:
        numbers, begin = bytearray(size), 0
        if len(given := np.asarray(values).ravel().tolist()) != len(ranges):
            raise Refusal(f"{agent} observes {len(given)} numbers, but its space has {len(ranges)} there")
        for value, allowed in zip(given, ranges, strict=True):
            if value not in allowed:
                raise Refusal(f"{agent} observes {value}, but its space has only {allowed[0]} to {allowed[-1]} there")
            at = begin + 4 * allowed.index(value)
            numbers[at : at + 4], begin = ONE, begin + 4 * len(allowed)
        return bytes(numbers)

    return flatten


class Table:
    """What all games of one kind share. Seats with less to see or do than others are padded with zeros."""

    def __init__(self, name: str) -> None:
        self.maker = find_maker(name)
        self.first = env = make(self.maker)
        self.seats = [Seat(env, agent) for agent in env.possible_agents]
        self.agents = set(env.possible_agents)
        self.size, self.actions = max(seat.size for seat in self.seats), max(seat.actions for seat in self.seats)
        alike = all(seat.shape == self.seats[0].shape for seat in self.seats)
        self.shape = self.seats[0].shape if alike else [self.size]
        self.takes_turns = hasattr(env, "observe") and not isinstance(env, ParallelEnv)
        self.metadata = getattr(env, "metadata", {})
        self.has_text = "ansi" in self.metadata.get("render_modes", ())

    def describe(self) -> dict[str, Any]:
        sizes = {"seats": len(self.seats), "actions": self.actions, "shape": self.shape}
        return {"name": "pettingzoo", "hidden": self.metadata.get("hidden", True), **sizes}

    def new_game(self) -> "Game":
        if (env := make(self.maker)) is self.first:
            raise Refusal("every call returns the same environment: make a new one, since salvo plays many at once")
        return (TurnBased if self.takes_turns else Parallel)(self, env)


class Game:
    def __init__(self, table: Table, env: Any) -> None:
        self.table, self.env = table, env
        self.gone: set[Any] = set()

    def reset(self, seed: int, reply: Reply) -> None:
        raise NotImplementedError

    def step(self, actions: Sequence[int], reply: Reply) -> None:
        raise NotImplementedError

    def note_ends(self, *flags: Mapping[Any, bool]) -> None:
        self.gone.update(agent for ended in flags for agent, is_set in ended.items() if is_set)

    def report(self, seen: Mapping[Any, Any], infos: Any, rewards: Mapping[Any, float], reply: Reply) -> None:
        """Takes the observations of the agents that are to move. With none, the game is over."""
        table = self.table
        if not table.agents.issuperset(seen):
            raise Refusal(f"{min(seen.keys() - table.agents, key=str)!r} is to move, but is not in possible_agents")
        for seat in table.seats:
            agent = seat.agent
            reply.rewards.append(float(rewards.get(agent, 0)))
            if agent not in seen:
                reply.statuses.append(WAITING if seen and agent not in self.gone else OUT)
                continue
            reply.statuses.append(TO_MOVE)
            reply.observations += seat.numbers(seen[agent]).ljust(4 * table.size, b"\0")
            reply.masks += seat.mask(seen[agent], infos.get(agent)).ljust(table.actions, b"\0")

    def text(self, seat: int) -> str:
        """PettingZoo renders the whole game, and so nothing that one seat may be shown."""
        if seat >= 0 or not self.table.has_text:
            return ""
        inner = getattr(self.env, "unwrapped", self.env)
        usual, inner.render_mode = getattr(inner, "render_mode", None), "ansi"
        try:
            return str(inner.render() or "")
        finally:
            inner.render_mode = usual


class Parallel(Game):
    def reset(self, seed: int, reply: Reply) -> None:
        if not isinstance(answer := self.env.reset(seed=seed), tuple):
            raise Refusal(f"reset returned a {type(answer).__name__}: return the observations and the infos")
        observations, infos = answer
        self.gone = set()
        self.report(self.of_the_living(observations), infos, {}, reply)

    def step(self, actions: Sequence[int], reply: Reply) -> None:
        seats = zip(self.table.seats, actions, strict=True)
        given = {seat.agent: seat.first + action for seat, action in seats if action >= 0}
        observations, rewards, terminations, truncations, infos = self.env.step(given)
        self.note_ends(terminations, truncations)
        self.report(self.of_the_living(observations), infos, rewards, reply)

    def of_the_living(self, observations: Mapping[Any, Any]) -> dict[Any, Any]:
        try:
            return {agent: observations[agent] for agent in self.env.agents if agent not in self.gone}
        except KeyError as error:
            raise Refusal(f"the agent {error} is still in the game, but has no observation") from None


class TurnBased(Game):
    def reset(self, seed: int, reply: Reply) -> None:
        self.env.reset(seed=seed)
        self.gone = set()
        self.go_on({}, reply)

    def step(self, actions: Sequence[int], reply: Reply) -> None:
        action = max(actions)
        self.env.step(self.table.seats[actions.index(action)].first + action)
        self.go_on(dict(self.env.rewards), reply)

    def go_on(self, rewards: Mapping[Any, float], reply: Reply) -> None:
        env = self.env
        self.note_ends(env.terminations, env.truncations)
        # An agent that is out takes one last turn. That is left out at the end, so that the game can still be shown.
        while (goes_on := not self.gone.issuperset(env.agents)) and env.agent_selection in self.gone:
            env.step(None)
            self.note_ends(env.terminations, env.truncations)
        seen = {env.agent_selection: env.observe(env.agent_selection)} if goes_on else {}
        self.report(seen, getattr(env, "infos", {}), rewards, reply)


def main(name: str) -> None:
    with pipes() as (requests, replies):
        warnings.simplefilter("ignore", DeprecationWarning)
        table = Table(name)
        serve(requests, replies, table.describe(), table.new_game)
