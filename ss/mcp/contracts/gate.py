"""Decides whether a comparison passes, given the ledger's verdicts."""

from collections.abc import Mapping
from dataclasses import dataclass

from ss.lang.diagnostics import Problem
from ss.mcp.contracts.compare import Divergence, align, compare, without
from ss.mcp.contracts.dumps import FLAT, Skills
from ss.mcp.contracts.ledger import Ledger, Verdict


@dataclass(frozen=True, slots=True)
class Finding:
    """A divergence with its verdict. It fails if it has none, or if it was marked FIXED and is back."""

    divergence: Divergence
    verdict: Verdict | None

    @property
    def fails(self) -> bool:
        return self.verdict is None or self.verdict.verdict == "FIXED"


@dataclass(frozen=True, slots=True)
class Judgement:
    """The result of a comparison: its findings, and the verdicts that are out of date."""

    findings: list[Finding]
    stale: list[int]  # positions among the ledger's verdicts
    compared: int  # tools


def judge(left: Skills, right: Skills, ledger: Ledger, excluded: Mapping[str, str]) -> Judgement:
    """Compare two sides without the excluded skills, and match each divergence to its verdict."""
    left, right = (without(side, excluded) for side in align(left, right))
    tools = {(skill, name) for side in (left, right) for skill in side for name in side[skill]}
    if not tools:
        raise Problem("Every tool is excluded, so there is nothing to compare.", "Exclude fewer skills.")
    found = compare(left, right)

    def stale(verdict: Verdict) -> bool:
        if verdict.skill in excluded or (verdict.skill in (None, FLAT) and verdict.tool in excluded):
            return False
        if verdict.verdict == "FIXED":  # it is meant to match nothing, and stands guard while its skill exists
            return verdict.skill is not None and verdict.skill not in left | right
        return not any(map(verdict.covers, found))

    findings = [Finding(each, ledger.verdict_on(each)) for each in found]
    return Judgement(findings, [index for index, each in enumerate(ledger.verdict) if stale(each)], len(tools))
