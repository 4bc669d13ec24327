import { Chart } from "./chart.js";
import { brief, card, choices, el, note, percent, refill, seatColour, styled, tint } from "./dom.js";
import { pixelOf, readTheme } from "./pen.js";

/** @typedef {import("./types.js").Film} Film */
/** @typedef {import("./types.js").Insight} Insight */
/** @typedef {import("./types.js").Option} Option */
/** @typedef {import("./types.js").Seen} Seen */

/**
 * Shows what a seat's network sees, expects and means to do, if any seat has one.
 * @param {Film} film
 * @param {import("./types.js").Scene} scene
 * @param {import("./transport.js").Transport} transport
 */
export function insightPanels(film, scene, transport) {
  const minds = film.seats.flatMap(({ name, insight }, seat) => (insight ? [{ name, insight, seat }] : []));
  if (minds.length === 0) return;
  let mind = minds[0];
  /** @param {number} seat */
  const follow = (seat) => (mind = minds.find((other) => other.seat === seat) ?? mind);
  const switcher = choices(minds.map(({ name, seat }) => ({ id: String(seat), label: `${name} (seat ${seat + 1})` })), (id) => (follow(Number(id)), transport.seek(scene.frame)));
  const values = new Chart({ xName: film.turn, pick: (frame) => transport.seek(frame) });
  values.draw(minds.map(({ name, insight, seat }) => ({ label: name, colour: seat, x: insight.thoughts.map((_, i) => i), y: insight.thoughts.map((t) => t.value) })));
  const [intents, inputs, summary] = [el("div", "intent"), el("div", "stack"), el("summary")];
  const onField = Object.assign(el("input"), { type: "checkbox", checked: true, onchange: () => transport.seek(scene.frame) });
  const aims = mind.insight.thoughts[0]?.options && [el("h3", "", `The next ${film.turn}`), intents, el("label", "note", onField, " On the field: ● move, ▲ cannon, □ radar, larger if likelier")];
  const observation = Object.assign(el("details", "card", summary, inputs), { ontoggle: show });

  function show() {
    const { insight, seat, name } = mind;
    const thought = insight.thoughts[scene.frame];
    const hiddenByFog = /^\d+$/.test(scene.mode) && Number(scene.mode) !== seat;
    Object.assign(scene, { seat, options: (onField.checked && !hiddenByFog && thought?.options) || [] });
    switcher.press(String(seat));
    values.mark(scene.frame);
    refill(intents, ...(thought?.options ?? []).flatMap((options, unit) => intentOf(options, unit, seat, insight.complete)), !thought && note("It has no more to decide."));
    refill(summary, film.onlooker ? `What ${film.onlooker} sees in the seat of ${name}` : `What the network of ${name} sees`);
    if (observation.open) refill(inputs, ...inputsOf(film, insight, scene.frame, seat));
  }
  const valueNote = note("The reward that it expects from here on, of which a win is usually 1.");
  return { element: card(film.onlooker ? `What ${film.onlooker} makes of it` : "The network", switcher.element, el("h3", "", "Its value"), values.element, valueNote, ...(aims ?? [])), observation, show, follow };
}

/** @param {Option[]} options @param {number} unit @param {number} seat @param {boolean} complete */
function intentOf(options, unit, seat, complete) {
  if (options.length === 0) return [];
  const shares = [...new Set(options.map(({ kind }) => kind))].sort().map((kind) => {
    const share = options.reduce((sum, option) => sum + (option.kind === kind ? option.chance : 0), 0);
    const background = kind === "move" ? tint(seatColour(seat), 0.4) : tint("var(--chalk)", kind === "cannon" ? 0.28 : 0.1);
    const label = `${kind} ${percent(share)}`;
    return Object.assign(styled(el("span", "", share > 0.2 && label), { flex: String(share), background }), { title: label });
  });
  const unlisted = 1 - options.reduce((sum, { chance }) => sum + chance, 0);
  if (unlisted > 0.02) shares.push(styled(el("span", "muted", unlisted > 0.3 && `spread thinly ${percent(unlisted)}`), { flex: String(unlisted), background: "var(--page)" }));
  const taken = options.find((option) => option.taken);
  const choice = taken ? `chose ${taken.kind} (${taken.x}, ${taken.y}), with a chance of ${percent(taken.chance)}` : "chose what this network would not";
  return [el("b", "", `bot ${unit + 1}`), ...(complete ? [el("div", "shares", ...shares), note(choice)] : [el("span", "", choice)])];
}

/** @param {Film} film @param {Insight} insight @param {number} frame @param {number} seat */
function inputsOf(film, { thoughts, layout, encoding, symmetry }, frame, seat) {
  let at = Math.min(frame, thoughts.length - 1);
  while (at > 0 && !thoughts[at].seen) at--;
  const seen = thoughts[at]?.seen;
  if (!seen) return [note("Nothing.")];
  const about = note(
    `The ${encoding} encoding after ${film.turn} ${at}.`,
    seen.rows && " Each unit has a column.",
    symmetry && ` It is turned or mirrored anew in each ${film.turn}, so its directions are not those of the board.`,
  );
  const { rows, scalars } = seen;
  const width = layout.feature_names.length;
  return [
    about,
    rows ? featureGrid(layout.feature_names, (i) => rows.filter((_, place) => place % width === i)) : channelGrid(film, layout, seen, seat),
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

/** @param {Film} film @param {import("./types.js").Layout} layout @param {Seen} seen @param {number} seat */
function channelGrid(film, { shape: [height, width], feature_names: names }, { offset, ranges }, seat) {
  const ink = pixelOf(readTheme().seats[seat % 6]);
  const figures = (ranges ?? []).map(([low, high], channel) => {
    const [canvas, picture] = [Object.assign(el("canvas"), { width, height }), new ImageData(width, height)];
    const pixels = new Uint32Array(picture.data.buffer);
    pixels.forEach((_, cell) => (pixels[cell] = ink | (film.blob[offset + channel * pixels.length + cell] << 24)));
    canvas.getContext("2d")?.putImageData(picture, 0, 0);
    return el("figure", "", canvas, el("p", "", names[channel]), note(low === high ? "all 0" : `${brief(low)} to ${brief(high)}`));
  });
  return el("div", "channels", ...figures);
}
