"""Which of a reply's claims is its final answer.

The choice never looks at which claim is right, so a reply cannot win by mentioning the reference somewhere.
"""

from collections.abc import Callable

from scibench_physci.checker import cues
from scibench_physci.checker.claims import Claim, Role
from scibench_physci.checker.kinds.reference import Fit

_MAX_CORRECTIONS = 30


def since_last_correction(claims: list[Claim], text: str) -> list[Claim]:
    """A "wait" or an "actually" counts only if another answer follows it."""
    for cue in reversed(list(cues.CORRECTION.finditer(text))[-_MAX_CORRECTIONS:]):
        later = [claim for claim in claims if claim.mention.start >= cue.end()]
        if any(map(_can_replace, later)):
            return later
    return claims


def _can_replace(claim: Claim) -> bool:
    is_put_forward = claim.is_concluded or claim.is_on_topic or not claim.lead or claim.follows(cues.REPLACEMENT)
    is_candidate = claim.mention.fit >= Fit.KIND and not claim.is_aside and is_put_forward
    return claim.role is Role.STATED and bool(claim.declaration or is_candidate)


def in_last_declaration(claims: list[Claim]) -> list[Claim]:
    """All of them, if none is declared."""
    declared = [claim for claim in claims if claim.declaration]
    final = [claim for claim in declared if claim.is_final]
    fitting = [claim for claim in declared if claim.mention.fit > Fit.NONE]
    if not declared:
        return claims
    last = (final or fitting or declared)[-1]
    return [claim for claim in declared if claim.declaration == last.declaration]


def likeliest(stated: list[Claim]) -> list[Claim]:
    """Apply each preference in turn, unless it would leave nothing. Several claims may remain."""
    claims = list(stated)

    def prefer(wanted: Callable[[Claim], bool]) -> None:
        claims[:] = [claim for claim in claims if wanted(claim)] or claims

    if claims[0].declaration:
        prefer(lambda claim: claim.is_emphasised)
        prefer(lambda claim: not claim.is_aside)
    best = max(claim.mention.fit for claim in claims)
    prefer(lambda claim: claim.mention.fit == best)
    prefer(lambda claim: claim.is_emphasised)
    prefer(lambda claim: not claim.is_aside)
    prefer(lambda claim: not claim.is_given or claim.is_concluded or claim.is_on_topic)
    prefer(lambda claim: claim is claims[-1] and (claim.is_concluded or claim.is_on_topic))
    prefer(lambda claim: claim.is_counted)
    return claims
