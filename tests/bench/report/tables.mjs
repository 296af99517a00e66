// Figures and Markdown tables.

export const figure = (number) => (Number.isFinite(number) ? number.toLocaleString('en-US', { maximumSignificantDigits: 3 }) : '');
export const times = (ratio) => (ratio > 0 && ratio < Infinity ? `${figure(ratio < 10 ? Math.round(100 * ratio) / 100 : ratio)}×` : '');
// Bold if it is over its limit.
export const checked = (ratio, limit) => (ratio > limit ? `**${times(ratio)}**` : times(ratio));

export function groupsOf(items, keyOf) {
  const groups = new Map(items.map((it) => [keyOf(it), []]));
  for (const item of items) groups.get(keyOf(item)).push(item);
  return [...groups.values()];
}

// These three pass over items that have no value.
export const largestOf = (items, valueOf) => items.reduce((best, it) => ((valueOf(it) || 0) > (valueOf(best) || 0) ? it : best), items[0]);
export const mostOf = (items, valueOf) => valueOf(largestOf(items, valueOf));
export function medianOf(items, valueOf) {
  const values = items.map(valueOf).filter(Number.isFinite).sort((a, b) => a - b);
  return values[values.length >> 1];
}

const lineOf = (cells, widths = []) => `| ${cells.map((cell, i) => (cell || '').padEnd(widths[i])).join(' | ')} |`;

// `lines` are objects with the same keys, which are the titles. Empty columns are left out.
export function markdownOf(lines, { aligned = false } = {}) {
  const titles = Object.keys(lines[0] ?? {}).filter((title) => lines.some((line) => line[title]));
  const rows = [titles, titles.map(() => '---'), ...lines.map((line) => titles.map((title) => line[title]))];
  const widths = titles.map((_, i) => (aligned ? Math.max(...rows.map((cells) => (cells[i] || '').length)) : 0));
  return rows.map((cells) => lineOf(cells, widths)).join('\n');
}

// One line's cells. `columns` maps each title to a function of the record.
export const cellsOf = (columns, record) => Object.fromEntries(Object.entries(columns).map(([title, cellOf]) => [title, cellOf(record)]));
