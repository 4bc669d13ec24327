"""An OpenSpiel game behind the protocol."""

import difflib
import importlib
import textwrap
from collections.abc import Callable, Sequence
from typing import Any

import pyspiel
from open_spiel.python.observation import INFO_STATE_OBS_TYPE, make_observation

from .games import OUT, TO_MOVE, WAITING, Reply, is_board, serve
from .pipes import Refusal, pipes

CHANCE, SIMULTANEOUS, TERMINAL = -1, -2, -4
MOST_TURNS = 1_000_000


def load_game(name: str) -> Any:
    short_name = name.partition("(")[0]
    if short_name not in pyspiel.registered_names():
        importlib.import_module("open_spiel.python.games")
    if short_name not in (known := pyspiel.registered_names()):
        near = "".join(f" Did you mean {guess}?" for guess in difflib.get_close_matches(short_name, known, 1))
        raise Refusal(f"OpenSpiel has no game {short_name!r}.{near} pyspiel.registered_names() lists them")
    try:
        game = pyspiel.load_game(name)
    except pyspiel.SpielError as error:
        raise Refusal(error) from None
    if game.get_type().dynamics == pyspiel.GameType.Dynamics.MEAN_FIELD:
        raise Refusal(f"{name} is a mean field game, which has no seats: choose a sequential or simultaneous one")
    return game


class Observer:
    """Shows a seat all that it has been told if the game can, and otherwise what it sees now."""

    def __init__(self, game: Any) -> None:
        kind = game.get_type()
        self.hidden = kind.information != pyspiel.GameType.Information.PERFECT_INFORMATION
        self.recalls = kind.provides_information_state_tensor and (self.hidden or not kind.provides_observation_tensor)
        no_tensors = Refusal(f"{kind.short_name} has no tensors for a network: give it an observation_tensor")
        if not self.recalls and not kind.provides_observation_tensor:
            raise no_tensors
        try:
            self.observation = observation = make_observation(game, INFO_STATE_OBS_TYPE if self.recalls else None)
        except pyspiel.SpielError:
            raise no_tensors from None
        # The wrapper's own method costs as much as a small game's observation.
        self.set_from: Callable[[Any, int], None] = (
            observation._observation.set_from if hasattr(observation, "_observation") else self.set_afresh
        )
        self.tensor = observation.tensor
        shape = game.information_state_tensor_shape() if self.recalls else game.observation_tensor_shape()
        if len(shape) == 3 and is_board(*shape[1:]):  # OpenSpiel has the channels first
            self.tensor = self.tensor.reshape(shape).transpose(1, 2, 0)
        elif len(shape) == 2 and is_board(*shape):
            self.tensor = self.tensor.reshape(*shape, 1)

    def set_afresh(self, state: Any, seat: int) -> None:
        """An observer written in Python may keep what it wrote for another game or seat."""
        self.tensor.fill(0)
        self.observation.set_from(state, seat)


class Table:
    """What all games of one kind share."""

    def __init__(self, name: str) -> None:
        self.game = game = load_game(name)
        self.kind, self.observer = game.get_type(), Observer(game)
        self.seats: int = game.num_players()
        self.no_actions, self.no_rewards = bytes(game.num_distinct_actions()), [0.0] * self.seats
        self.pays_on_the_way = self.kind.reward_model != pyspiel.GameType.RewardModel.TERMINAL
        self.turns = [bytes(TO_MOVE * (seat == mover) for seat in range(self.seats)) for mover in range(self.seats)]
        self.ended = bytes([OUT]) * self.seats
        draws_itself = self.kind.chance_mode == pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC
        self.seeded = [key for key in ("rng_seed", "seed") if draws_itself and key in self.kind.parameter_specification]

    def new_state(self, seed: int) -> Any:
        """A game that draws its own chance has one generator for all its states, so each needs a game of its own."""
        game = self.game
        if self.seeded:
            game = pyspiel.load_game(self.kind.short_name, game.get_parameters() | dict.fromkeys(self.seeded, seed))
        return game.new_initial_state()

    def describe(self) -> dict[str, Any]:
        return {
            "name": self.kind.short_name,
            "seats": self.seats,
            "actions": len(self.no_actions),
            "shape": self.observer.tensor.shape,
            "max_turns": min(self.game.max_game_length(), MOST_TURNS),
            "hidden": self.observer.hidden,
        }


class Game:
    def __init__(self, table: Table) -> None:
        self.table = table

    def reset(self, seed: int, reply: Reply) -> None:
        self.state, self.paid = self.table.new_state(seed), self.table.no_rewards
        self.random = seed
        self.report(reply)

    def step(self, actions: Sequence[int], reply: Reply) -> None:
        if self.mover == SIMULTANEOUS:
            self.state.apply_actions([max(action, 0) for action in actions])
        else:
            self.state.apply_action(actions[self.mover])
        self.report(reply)

    def roll(self) -> None:
        """Draws by SplitMix64, since seeding Python's own generator takes longer than a hand of poker."""
        self.random = mixed = self.random + 0x9E3779B97F4A7C15 & 0xFFFFFFFFFFFFFFFF
        mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9 & 0xFFFFFFFFFFFFFFFF
        left = ((mixed ^ mixed >> 27) * 0x94D049BB133111EB & 0xFFFFFFFFFFFFFFFF) / 2**64
        for outcome, chance in self.state.chance_outcomes():  # noqa: B007
            left -= chance
            if left < 0:
                break
        self.state.apply_action(outcome)

    def report(self, reply: Reply) -> None:
        state, table = self.state, self.table
        while (mover := state.current_player()) == CHANCE:
            self.roll()
        self.mover: int = mover
        if table.pays_on_the_way:
            returns = state.returns()
            reply.rewards += [now - before for now, before in zip(returns, self.paid, strict=True)]
            self.paid = returns
        else:
            reply.rewards += state.returns() if mover == TERMINAL else table.no_rewards
        if mover >= 0:
            reply.statuses += table.turns[mover]
            self.show(mover, state.legal_actions(), reply)
        elif mover == TERMINAL:
            reply.statuses += table.ended
        else:
            for seat in range(table.seats):
                legal = state.legal_actions(seat)
                reply.statuses.append(TO_MOVE if legal else WAITING)
                if legal:
                    self.show(seat, legal, reply)

    def show(self, seat: int, legal: list[int], reply: Reply) -> None:
        observer, masks = self.table.observer, reply.masks
        observer.set_from(self.state, seat)
        reply.observations += observer.tensor.tobytes()
        start = len(masks)
        masks += self.table.no_actions
        try:
            for action in legal:
                masks[start + action] = 1
        except IndexError:
            raise Refusal(f"action {action} is legal, but num_distinct_actions is {len(masks) - start}") from None

    def text(self, seat: int) -> str:
        """Also words the actions of a seat that is to move, since their names depend on the position."""
        kind, state, choices = self.table.kind, self.state, ""
        if self.mover >= 0 and seat in (-1, self.mover):
            named = [f"{action}: {state.action_to_string(self.mover, action)}" for action in state.legal_actions()]
            choices = "\n\n" + textwrap.fill("Actions " + ", ".join(named), 60)
        if seat < 0:
            return str(state).rstrip() + choices
        if kind.provides_information_state_string:
            return str(state.information_state_string(seat)) + choices
        return str(state.observation_string(seat)) + choices if kind.provides_observation_string else ""


def main(name: str) -> None:
    with pipes() as (requests, replies):
        table = Table(name)
        serve(requests, replies, table.describe(), lambda: Game(table))
