// Lines with a sign before each, drawn side by side or unified.

import { counted, element } from "./dom.js";
import { stretches } from "./words.js";

export const ROW_HEIGHT = 20;
const ROWS_PER_BLOCK = 100;
/** Unchanged lines that stay in sight on each side of a change. */
const CONTEXT_LINES = 3;
/** What a hunk has in place of the lines that it leaves out. */
const GAP = "  ...";

/** @typedef {{side: "old" | "new" | "same", text: string, partner?: string}} Line */
/** @typedef {{cells: (Line | null)[]} | {label: string, unfold: () => void}} Row */
/** @typedef {{viewport: import("./lazy.js").Viewport, isSplit: boolean}} Canvas */

/**
 * @param {string[]} signed
 * @param {Canvas} canvas
 * @param {() => void} showContext
 */
export function drawHunkLines(signed, canvas, showContext) {
  // What only comes or only goes would leave half of the width empty.
  const isOneSided = signed.every((line) => line[0] === signed[0][0]);
  /** @type {Row[]} */
  const rows = [];
  for (const run of runs(signed)) {
    if (run[0] === GAP) rows.push({ label: "Unfold the context", unfold: showContext });
    else addRows(run, canvas.isSplit && !isOneSided, rows);
  }
  return drawRows(rows, canvas);
}

/**
 * A whole object, with its long unchanged runs folded.
 * @param {string[]} signed
 * @param {Canvas} canvas
 * @param {Set<number>} unfolded The runs that the reader has opened.
 */
export function drawManifest(signed, canvas, unfolded) {
  const holder = element("div", { tabindex: "-1" });
  const all = runs(signed);
  const draw = () => {
    /** @type {Row[]} */
    const rows = [];
    for (const [index, run] of all.entries()) {
      const start = index === 0 ? 0 : CONTEXT_LINES;
      const end = index === all.length - 1 ? run.length : run.length - CONTEXT_LINES;
      if (run[0][0] !== " " || end - start < 2 || unfolded.has(index)) {
        addRows(run, canvas.isSplit, rows);
        continue;
      }
      const unfold = () => {
        unfolded.add(index);
        holder.focus({ preventScroll: true });
        draw();
      };
      addRows(run.slice(0, start), canvas.isSplit, rows);
      rows.push({ label: `Unfold ${counted(end - start, "unchanged line")}`, unfold });
      addRows(run.slice(end), canvas.isSplit, rows);
    }
    holder.replaceChildren(drawRows(rows, canvas));
  };
  draw();
  return holder;
}

/**
 * Cuts lines into runs of changed ones, runs of unchanged ones, and gaps.
 * @param {string[]} signed
 */
function runs(signed) {
  /** @type {string[][]} */
  const found = [];
  let lastType = "";
  for (const line of signed) {
    let type = line[0] === " " ? "same" : "changed";
    if (line === GAP) type = "gap";
    if (type !== lastType) found.push([]);
    found[found.length - 1].push(line);
    lastType = type;
  }
  return found;
}

/**
 * @param {string[]} run
 * @param {boolean} isSplit
 * @param {Row[]} rows
 */
function addRows(run, isSplit, rows) {
  const textsWith = (/** @type {string} */ sign) => run.filter((line) => line[0] === sign).map((line) => line.slice(2));
  for (const text of textsWith(" ")) {
    /** @type {Line} */
    const line = { side: "same", text };
    rows.push({ cells: isSplit ? [line, line] : [line] });
  }
  const oldTexts = textsWith("-");
  const newTexts = textsWith("+");
  /** @type {Line[]} */
  const olds = oldTexts.map((text, index) => ({ side: "old", text, partner: newTexts[index] }));
  /** @type {Line[]} */
  const news = newTexts.map((text, index) => ({ side: "new", text, partner: oldTexts[index] }));
  if (!isSplit) {
    for (const line of olds.concat(news)) rows.push({ cells: [line] });
    return;
  }
  for (let index = 0; index < Math.max(olds.length, news.length); index++) {
    rows.push({ cells: [olds[index] ?? null, news[index] ?? null] });
  }
}

/**
 * @param {Row[]} rows
 * @param {Canvas} canvas
 */
function drawRows(rows, { viewport }) {
  return element("div", {}, viewport.blocks(rows, ROWS_PER_BLOCK, () => ROW_HEIGHT, drawRow));
}

/** @param {Row} row */
function drawRow(row) {
  if ("unfold" in row) {
    const button = element("button", { type: "button", class: "fold" }, [row.label]);
    button.addEventListener("click", row.unfold);
    return button;
  }
  const cells = row.cells.map(drawLine);
  // A screen reader would say an unchanged line twice.
  if (row.cells[1]?.side === "same") cells[1].setAttribute("aria-hidden", "true");
  return element("div", { class: "row" }, cells);
}

/** @param {Line | null} line */
function drawLine(line) {
  if (!line) return element("div", { class: "line blank" });
  const cell = element("div", { class: `line ${line.side}` });
  if (line.partner === undefined) {
    cell.append(line.text);
    return cell;
  }
  const isOld = line.side === "old";
  for (const { text, isChanged } of stretches(line.text, line.partner, isOld)) {
    cell.append(isChanged ? element(isOld ? "del" : "ins", {}, [text]) : text);
  }
  return cell;
}
