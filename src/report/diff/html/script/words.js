// The words in which two lines differ.

/** Past this many pairs of words, all between the common start and the common end counts as changed. */
const MOST_PAIRS = 40_000;

/** @typedef {{text: string, isChanged: boolean}} Stretch */

/**
 * @param {string} line
 * @param {string} other
 * @param {boolean} isOld Which of the two `line` is. Both sides have to break ties alike.
 * @returns {Stretch[]} The stretches of `line`.
 */
export function stretches(line, other, isOld) {
  const own = wordsOf(line);
  const kept = isOld ? common(own, wordsOf(other)).old : common(wordsOf(other), own).new;
  /** @type {Stretch[]} */
  const found = [];
  for (const [index, text] of own.entries()) {
    const isChanged = !kept.has(index);
    const last = found.at(-1);
    if (last?.isChanged === isChanged) last.text += text;
    else found.push({ text, isChanged });
  }
  return found;
}

/**
 * @param {string} line
 * @returns {string[]}
 */
function wordsOf(line) {
  return line.match(/[\p{L}\p{M}\p{N}_]+|\s+|./gsu) ?? [];
}

/**
 * The positions, on each side, of a longest run of words that both have in the same order.
 * @param {string[]} olds
 * @param {string[]} news
 */
function common(olds, news) {
  /** @type {{old: Set<number>, new: Set<number>}} */
  const kept = { old: new Set(), new: new Set() };
  const keep = (/** @type {number} */ oldIndex, /** @type {number} */ newIndex) => {
    kept.old.add(oldIndex);
    kept.new.add(newIndex);
  };
  let start = 0;
  let oldEnd = olds.length;
  let newEnd = news.length;
  for (; start < oldEnd && start < newEnd && olds[start] === news[start]; start++) keep(start, start);
  while (start < oldEnd && start < newEnd && olds[oldEnd - 1] === news[newEnd - 1]) keep(--oldEnd, --newEnd);
  const height = oldEnd - start;
  const width = newEnd - start;
  if (height * width > MOST_PAIRS || height * width === 0) return kept;

  const lengths = Array.from({ length: height + 1 }, () => new Uint16Array(width + 1));
  for (let row = height - 1; row >= 0; row--) {
    for (let column = width - 1; column >= 0; column--) {
      lengths[row][column] =
        olds[start + row] === news[start + column]
          ? lengths[row + 1][column + 1] + 1
          : Math.max(lengths[row + 1][column], lengths[row][column + 1]);
    }
  }
  for (let row = 0, column = 0; row < height && column < width; ) {
    if (olds[start + row] === news[start + column]) keep(start + row++, start + column++);
    else if (lengths[row + 1][column] >= lengths[row][column + 1]) row++;
    else column++;
  }
  return kept;
}
