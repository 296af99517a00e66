// What the modules in rows/ yield: {what, unit, ours, peerName, peer}, where `ours` and `peer` are {value, bytes}.
// A target is `factor` times better than the peer and perhaps `noLarger`; or `atMost` so many times the peer's value;
// or under `ceiling`.
import { figure, times } from './tables.mjs';

// How many times better than the peer, and how many times the target asks for.
export const advantageOf = ({ unit, ours, peer }) => peer && (unit === '/s' ? ours.value / peer.value : peer.value / ours.value);
export const targetOf = ({ factor, atMost }) => factor ?? (atMost && 1 / atMost);

const ratioOf = (row) => (row.atMost ? row.ours.value / row.peer.value : advantageOf(row));

// Over 1 if the target is missed. Undefined without one.
export function shortfallOf(row) {
  const { ours, peer, factor, noLarger, ceiling, atMost } = row;
  if (ceiling) return ours.value / ceiling;
  if (atMost) return ratioOf(row) / atMost;
  return factor && Math.max(factor / ratioOf(row), noLarger ? ours.bytes / peer.bytes : 0);
}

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

export const summary = (rows) => rows.map((row) => ({
  What: row.what,
  meshd: sideText(row.ours, row.unit),
  Beside: row.peerName,
  Its: sideText(row.peer, row.unit),
  Ratio: times(ratioOf(row)),
  Target: shortfallOf(row) > 1 ? `**${targetText(row)}: missed**` : targetText(row),
}));

export function findings(row) {
  const { what, peerName, unit, ours } = row, shortfall = shortfallOf(row), kind = peerName ? `beside ${peerName}` : unit;
  const measured = row.peer ? times(ratioOf(row)) : sideText(ours, unit);
  return shortfall ? [{ what, kind, shortfall, measured, target: targetText(row) }] : [];
}
