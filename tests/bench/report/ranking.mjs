// The worst gaps of all results: missed targets first, then whatever is furthest from the speed of a copy.
import { groupsOf, largestOf, times } from './tables.mjs';

// A group, such as one type or format, shows only its worst finding of each kind.
function worstOfGroups(findings, badnessOf) {
  return groupsOf(findings, (it) => `${it.kind} ${it.group ?? it.what}`)
    .map((group) => ({ ...largestOf(group, badnessOf), count: group.length }))
    .sort((a, b) => badnessOf(b) - badnessOf(a));
}

const findingsOf = (parts) => parts.flatMap(({ module, records }) => records.flatMap(module.findings));

export function missesOf(parts) {
  const withTargets = findingsOf(parts).map((it) =>
    (it.limit ? { ...it, shortfall: it.ratio / it.limit, measured: times(it.ratio), target: `at most ${it.limit}×` } : it));
  return worstOfGroups(withTargets.filter((it) => it.shortfall > 1), (it) => it.shortfall).map((it) => ({
    Missed: it.count > 1 ? `${it.what}, and ${it.count - 1} more` : it.what,
    In: it.kind,
    Measured: it.measured,
    Target: it.target,
  }));
}

// The `count` worst of each kind.
export function slowestOf(parts, count) {
  const ranked = worstOfGroups(findingsOf(parts).filter((it) => it.ratio && !it.limit), (it) => it.ratio);
  return groupsOf(ranked, (it) => it.kind).flatMap((group) => group.slice(0, count))
    .map((it) => ({ Slowest: it.what, In: it.kind, Measured: times(it.ratio) }));
}
