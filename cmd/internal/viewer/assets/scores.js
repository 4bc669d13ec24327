import { el, styled, table, tint } from "./dom.js";

const toEven = new Intl.NumberFormat("en-US", { minimumFractionDigits: 3, maximumFractionDigits: 3, roundingMode: "halfEven" }).format;

/** Writes a score as the terminal does, which rounds an exact tie, such as 13/16, to even. @param {number} score */
export const scoreText = (score) => (Number.isInteger(16 * score) ? toEven(score) : score.toFixed(3));

/** @param {{low: number, high: number}} estimate */
export const bounds = ({ low, high }) => `${scoreText(low)} to ${scoreText(high)}`;

/** Writes a score with its interval, and draws both on a scale from 0 to 1. @param {{score: number, low: number, high: number}} estimate */
export function estimateCell(estimate, bold = true) {
  const { score, low, high } = estimate;
  const span = styled(el("i"), { left: `${100 * low}%`, width: `${100 * (high - low)}%` });
  const bar = el("span", "interval", span, styled(el("b"), { left: `${100 * score}%` }));
  return el("td", "estimate", el("div", "", el(bold ? "b" : "span", "", scoreText(score)), " ", el("span", "muted bounds", bounds(estimate)), bar));
}

/** Heads a column of those. */
export const estimateHeading = () => el("th", "estimate", "score and 95% interval");

/**
 * Shows how each row's agent scores against each column's.
 * @param {string[]} rows
 * @param {string[]} columns
 * @param {(row: number, column: number) => {score: number, sure: boolean, about: string} | undefined} meeting
 */
export function crossTable(rows, columns, meeting) {
  /** @param {number} row @param {number} column */
  function cell(row, column) {
    const met = meeting(row, column);
    if (!met) return el("td");
    const background = tint(met.score > 0.5 ? "var(--good)" : "var(--bad)", 0.04 + Math.abs(met.score - 0.5));
    const title = `${rows[row]} against ${columns[column]}: ${met.about}`;
    return Object.assign(styled(el("td", met.sure ? "sure" : "", met.score.toFixed(2)), { background }), { title });
  }
  const headings = ["", ...columns.map((name) => Object.assign(el("th", "", name), { title: name }))];
  return table("cross", headings, rows.map((name, row) => [el("span", "name", name), ...columns.map((_, column) => cell(row, column))]));
}
