import { Chart } from "./chart.js";
import { brief, button, card, choices, el, note, percent, refill, seatColour, styled, tint } from "./dom.js";
import { pixelOf, readTheme } from "./pen.js";
import { seatOfView } from "./scenes.js";

/** @typedef {import("./types.js").Replay} Replay */
/** @typedef {import("./types.js").Trace} Trace */
/** @typedef {import("./types.js").Option} Option */
/** @typedef {import("./types.js").Input} Input */

/**
 * Shows what a seat's network sees, expects and means to do, if any seat has one.
 * @param {Replay} replay
 * @param {import("./types.js").Cursor} cursor
 * @param {import("./transport.js").Transport} transport
 */
export function networkPanels(replay, cursor, transport) {
  const traced = replay.seats.flatMap(({ name, trace }, seat) => (trace ? [{ name, trace, seat }] : []));
  if (traced.length === 0) return;
  let watched = traced[0];
  /** @param {number} seat */
  const follow = (seat) => (watched = traced.find((other) => other.seat === seat) ?? watched);
  const switcher = choices(traced.map(({ name, seat }) => ({ id: String(seat), label: `${name} (seat ${seat + 1})` })), (id) => (follow(Number(id)), transport.seek(cursor.frame)));
  const values = new Chart({ xName: replay.info.turn, pick: (frame) => transport.seek(frame) });
  values.draw(traced.map(({ name, trace, seat }) => ({ label: name, colour: seat, x: trace.outputs.map((_, i) => i), y: trace.outputs.map((t) => t.value) })));
  const [intents, inputs, summary] = [el("div", "intent"), el("div", "stack"), el("summary")];
  let onBoard = true;
  const toggle = button("", "On the board", () => ((onBoard = !onBoard), transport.seek(cursor.frame)));
  const key = (replay.info.aim_kinds ?? []).slice(0, 3).map((kind, i) => `${"●▲□"[i]} ${kind}, `).join("");
  const aims = watched.trace.outputs[0]?.options && [el("h3", "", `The next ${replay.info.turn}`), intents, key && el("div", "choices key", toggle, note(`${key}larger if likelier. A numbered ring marks the chosen order.`))];
  const observation = Object.assign(el("details", "card", summary, inputs), { ontoggle: show });

  function show() {
    const { trace, seat, name } = watched;
    const output = trace.outputs[cursor.frame];
    const options = output?.silent ? undefined : output?.options;
    const hiddenByFog = ![-1, seat].includes(seatOfView(cursor.view));
    Object.assign(cursor, { seat, options: (onBoard && !hiddenByFog && options) || [] });
    switcher.press(String(seat));
    toggle.ariaPressed = String(onBoard);
    values.mark(cursor.frame);
    refill(intents, ...(options ?? []).flatMap((own, unit) => intentOf(replay.info, own, unit, seat, trace.complete)), !options && note(output ? "It gave no orders." : "It has no more to decide."));
    refill(summary, replay.policy_name ? `What ${replay.policy_name} sees in the seat of ${name}` : `What the network of ${name} sees`);
    if (observation.open) refill(inputs, ...inputsOf(replay, trace, cursor.frame, seat));
  }
  const valueNote = note(traced.some(({ trace }) => trace.by_unit)
    ? "The mean over its units of the discounted reward that each expects to earn. It does not say who will win."
    : "The discounted reward that it expects from here on. By default a win pays 1 and a loss −1, besides any shaping.");
  return { element: card(replay.policy_name ? `What ${replay.policy_name} makes of it` : "The network", switcher.element, el("h3", "", "Its value"), values.element, valueNote, ...(aims ?? [])), observation, show, follow };
}

/** @param {import("./types.js").Info} info @param {Option[]} options @param {number} unit @param {number} seat @param {boolean} complete */
function intentOf(info, options, unit, seat, complete) {
  if (options.length === 0) return [];
  const taken = options.find((option) => option.taken);
  const shares = [...new Set(options.map(({ kind }) => kind))].sort().map((kind) => {
    const share = options.reduce((sum, option) => sum + (option.kind === kind ? option.chance : 0), 0);
    const background = kind === info.aim_kinds?.[0] ? tint(seatColour(seat), 0.4) : tint("var(--chalk)", kind === info.aim_kinds?.[1] ? 0.28 : 0.1);
    const label = `${kind} ${percent(share)}`;
    return Object.assign(styled(el("span", kind === taken?.kind ? "chosen" : "", share > 0.2 && label), { flex: String(share), background }), { title: label });
  });
  const unlisted = 1 - options.reduce((sum, { chance }) => sum + chance, 0);
  if (unlisted > 0.02) shares.push(styled(el("span", "muted", unlisted > 0.3 && `spread thinly ${percent(unlisted)}`), { flex: String(unlisted), background: "var(--page)" }));
  const choice = taken ? `chose ${taken.kind} (${taken.x}, ${taken.y}), with a chance of ${percent(taken.chance)}${complete ? rankOf(options.indexOf(taken)) : ""}` : "chose what this network would not";
  return [el("b", "", `${info.unit} ${unit + 1}`), ...(complete ? [el("div", "shares", ...shares), note(choice)] : [el("span", "", choice)])];
}

/** @param {number} place From 0. */
const rankOf = (place) => (place ? `; ${place} ${place === 1 ? "was" : "were"} likelier` : ", the likeliest");

/** @param {Replay} replay @param {Trace} trace @param {number} frame @param {number} seat */
function inputsOf(replay, { outputs, layout, encoding, symmetry }, frame, seat) {
  let at = Math.min(frame, outputs.length - 1);
  while (at > 0 && !outputs[at].input) at--;
  const input = outputs[at]?.input;
  if (!input) return [note("Nothing.")];
  const about = note(
    `The ${encoding} encoding after ${replay.info.turn} ${at}.`,
    input.rows && " Each unit has a column.",
    symmetry && ` It is turned or mirrored anew in each ${replay.info.turn}, so its directions are not those of the board.`,
  );
  const { rows, scalars } = input;
  const width = layout.feature_names.length;
  return [
    about,
    rows ? featureGrid(layout.feature_names, (i) => rows.filter((_, place) => place % width === i)) : channelGrid(replay, layout, input, seat),
    scalars && featureGrid(layout.scalar_names ?? [], (i) => [scalars[i]]),
  ];
}

/** @param {string[]} names @param {(feature: number) => number[]} valuesOf */
function featureGrid(names, valuesOf) {
  /** @param {number} value */
  const cell = (value) =>
    styled(el("data", "", value === 0 ? "·" : String(Number(value.toFixed(2)))), { background: tint(value < 0 ? "var(--bad)" : "var(--good)", 0.5 * Math.min(Math.abs(value), 1)) });
  return el("div", "features", ...names.map((name, i) => el("div", "", Object.assign(el("span", "", name), { title: name }), ...valuesOf(i).map(cell))));
}

/** @param {Replay} replay @param {import("./types.js").Layout} layout @param {Input} input @param {number} seat */
function channelGrid(replay, { shape: [height, width], feature_names: names }, { offset, ranges }, seat) {
  const ink = pixelOf(readTheme().seats[seat % 6]);
  const figures = (ranges ?? []).map(([low, high], channel) => {
    const [canvas, picture] = [Object.assign(el("canvas"), { width, height }), new ImageData(width, height)];
    const pixels = new Uint32Array(picture.data.buffer);
    pixels.forEach((_, cell) => (pixels[cell] = ink | (replay.blob[offset + channel * pixels.length + cell] << 24)));
    canvas.getContext("2d")?.putImageData(picture, 0, 0);
    return el("figure", "", canvas, el("p", "", names[channel]), note(low === high ? "all 0" : `${brief(low)} to ${brief(high)}`));
  });
  return el("div", "channels", ...figures);
}
