// What the modules in rows/ yield: {what, unit, ours, peerName, peer}, where `ours` and `peer` are {value, bytes}.
// A target is `factor` times better than the peer and perhaps `noLarger`; or `atMost` so many times the peer's value;
// or under `ceiling`.
import { cellsOf, figure, groupsOf, times } from './tables.mjs';

const MOST_ALIKE = 4;

// How many times better than the peer.
const advantageOf = ({ unit, ours, peer }) => peer && (unit === '/s' ? ours.value / peer.value : peer.value / ours.value);
const ratioOf = (row) => (row.atMost ? row.ours.value / row.peer.value : advantageOf(row));

// Over 1 if the target is missed. Undefined without one.
function shortfallOf(row) {
  const { ours, peer, factor, noLarger, ceiling, atMost } = row;
  if (ceiling) return ours.value / ceiling;
  if (atMost) return ratioOf(row) / atMost;
  return factor && Math.max(factor / ratioOf(row), noLarger ? ours.bytes / peer.bytes : 0);
}

const isMissed = (row) => shortfallOf(row) > 1;

function targetText({ factor, noLarger, ceiling, atMost, unit }) {
  if (ceiling) return `under ${ceiling} ${unit}`;
  if (atMost) return `at most ${atMost}×`;
  return factor && `${factor}×${noLarger ? ', no larger' : ''}`;
}

function sideText(side, unit) {
  if (!side) return '';
  const value = unit === 'ms' && side.value < 0.1 ? `${figure(1000 * side.value)} µs` : `${figure(side.value)} ${unit}`;
  return side.bytes ? `${value}, ${figure(side.bytes / 1000)} kB` : value;
}

export const details = {
  What: (row) => row.what,
  meshd: (row) => sideText(row.ours, row.unit),
  Beside: (row) => row.peerName,
  Its: (row) => sideText(row.peer, row.unit),
  Ratio: (row) => times(ratioOf(row)),
  Target: (row) => (isMissed(row) ? `**${targetText(row)}: missed**` : targetText(row)),
};

// Of many rows with one peer and target: the worst, the middle and the best, and any that missed.
function shortened(rows) {
  if (rows.length <= MOST_ALIKE || !rows[0].peer) return rows;
  const ranked = [...rows].sort((a, b) => advantageOf(a) - advantageOf(b)), last = rows.length - 1;
  const ranks = { 0: 'worst', [last >> 1]: 'median', [last]: 'best' };
  return ranked.map((row, i) => (ranks[i] ? { ...row, what: `${row.what} (${ranks[i]} of ${rows.length})` } : isMissed(row) && row))
    .filter(Boolean);
}

export const summary = (rows) => groupsOf(rows, (row) => `${row.peerName} ${targetText(row)}`).flatMap(shortened)
  .map((row) => cellsOf(details, row));

export function findings(row) {
  const { what, peerName, unit, ours } = row, shortfall = shortfallOf(row), kind = peerName ? `beside ${peerName}` : unit;
  const measured = row.peer ? times(ratioOf(row)) : sideText(ours, unit);
  return shortfall ? [{ what, kind, shortfall, measured, target: targetText(row) }] : [];
}
