"""The English that says what a writer is doing with a value. Names say where each cue is looked for."""

import re


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_ABOUT = r"(?:about|approx(?:imately|\.)?|roughly|around|nearly|exactly|just|simply|only|equal to|≈)"
_ADVERB = r"(?:therefore|thus|then|actually|indeed|really|clearly|still|now|probably|likely|most likely)"
_FILLER = rf"(?:{_ABOUT}|{_ADVERB}|the|an?|both|options?|choices?|letter)"
# What may stand between a cue and its value: "is [about E =] 3 J".
_TO_VALUE = rf"(?:[\s\"(]|\b{_FILLER}(?![\w])|≈)*(?:\S{{1,14}} ?[=≈] ?)?$"

SENTENCE_END = _cue(r"(?<!\bi\.e)(?<!\be\.g)(?<!approx)(?<!\bvs)(?<!\beq)(?<!\bfig)[.!?]{1,3}(?:\s+|$)|\n\s*")
RUNS_ON = _cue(r"(?:[:=]|\b(?:is|are|by|as|therefore|thus|hence|so|get|gives|find|obtain),?) ?$")
CLAUSE_START = _cue(r"[,;:]\s|\b(?:but|so|and|hence|thus|therefore)\b|⇒")
MAIN_CLAUSE_START = _cue(r"[,;:] |\b(?:so|thus|hence|therefore)\b")
TURN = _cue(r"\bbut\b|;")

# Anywhere in the reply.
ANSWER_MARKER = _cue(
    r"\b(?P<final>final (?:answer|result)\b(?: (?:is|would be)\b)?"
    r")|\b(?:answer|ans|(?:correct|right|best) (?:option|choice|value|one|statement))\b\"?"
    r"(?: to (?:the|this|your) \w+)?(?: ?[:=]| (?:is|are|would be|should be|must be)\b| ?(?=\n))"
    r"|\bI(?:'ll| will| would|'d)? (?:choose|pick|select|go with)\b|(?:^|(?<=\n))(?:result|conclusion) ?:"
)
CORRECTION = _cue(
    r"\b(?:wait|actually|correction|oops|sorry|I meant|scratch that|make that|on second thoughts?|on reflection"
    r"|my mistake|(?:a|an) (?:mistake|error|slip)|(?:that|this|which)(?: is|'s| was) (?:wrong|incorrect|not right)"
    r"|re-?(?:check|calculat|comput|consider)\w*|redo|try again|corrected|revised)\b|\bno[,:;]"
)
REFUSAL = _cue(
    r"\b(?:I|we) (?:really )?(?:can ?not|can't|do not|don't|am not|am unable to|are unable to) "
    r"(?:be )?(?:know|tell|say|determine|answer|decide|sure|certain|solve|see|access)|\bI'm (?:not sure|unable)"
    r"|\b(?:cannot|can't) be (?:determined|answered)|\b(?:insufficient|not enough) (?:information|data)|\bno idea"
)
DISOWNED = _cue(r"\b(?:wrong|incorrect|false|mistaken?|disagree|kidding|withdraw|retract|ignore)\b|\bnot\W*$")
UNFINISHED = _cue(r"\b(?:next|now (?:we|I|to)|(?:still|need|needs|have|has) to|must (?:now|still|then)|remains to)\b")

# Just before an answer marker.
ON_THE_WAY = _cue(r"\b(?:to|for|find|give|check|round|state) (?:the|our|my) $")
NOT_THE_WRITERS = _cue(
    r"\b(?:wrong|incorrect|tempting|naive|common|reference|expected|previous|earlier|first|initial"
    r"|(?:your|their|his|her|student's|book's|textbook's))(?: final| correct)? $"
)

# Just before a value.
DENIAL = _cue(
    r"(?:\b(?:not|never|neither|nor|cannot|rather than|instead of|unlike|except|rules? out|eliminates?"
    r"|(?:anything|everything|all) but|other than)|n't|≠)"
    rf"(?: (?:be|equal))?{_TO_VALUE}"
)
BOUND = _cue(
    r"(?:\b(?:than|at least|at most|above|below|over|under|up to|between|exceeds?|within|beyond)|[<>≤≥])" + _TO_VALUE
)
RELATION = _cue(
    r"\b(?:twice|double|triple|half|times|plus|(?:half|third|quarter|square|root|inverse|short|instead|out) of"
    r"|divided by|(?:falls|drops|decreases|reduced|smaller) by a factor of"
    rf"|near|from|off|past|against|versus|vs\.?|besides?|without|towards?|until|outside|almost){_TO_VALUE}"
)
CIRCUMSTANCE = _cue(rf"\b(?:at|for|across|with|on|in|into|given|using|taking|by|per|through|after){_TO_VALUE}")
ASSERTION = _cue(
    r"(?:^|[=≈:⇒→]|'s|\b(?:is|are|was|were|be|equals?|has|have|contains?|giv(?:es|ing)|gets?|yield(?:s|ing)"
    rf"|leav(?:es|ing)|obtain|find|so|thus|therefore|hence|but|(?:\w+ )of|comes (?:out )?to|meant|make that)"
    rf",?){_TO_VALUE}"
)
APPOSITION = _cue(r"(?:\(|, |\b(?:formula|symbol) )$")  # hydrogen (H2)
CALCULATION = _cue(r"[-+*/×·√].*[=≈] ?$")
SUBJECT = _cue(
    rf"\b(?!(?:there|this|that|they|which|value|result|total|number)\b)([a-z]{{3,}}) (?:is|are|equals){_TO_VALUE}"
)
REPLACEMENT = _cue(rf"(?:\b(?:it|that|this)(?: is|'s)|\b(?:should|must) be|meant|make that|[,:;.]|actually){_TO_VALUE}")


# Earlier in a value's clause or sentence.
NEGATION = _cue(
    r"\b(?:not|never|cannot|no way|nowhere|hardly|doubt|unlikely|impossible|false|wrong|incorrect)\b|n't\b"
    r"|\b(?:reject|avoid|ignore|exclude|ruled out|(?:reference|expected)(?: \w+)? is)\b"
)
SPAN = _cue(r"\b(?:between|anywhere|somewhere)\b")
CONDITION = _cue(r"\b(?:if|unless)\b")
CHECK = _cue(r"\W*(?:to |as a |sanity )?(?:check|verif|note|for comparison)")
SUPPOSITION = _cue(
    r"\b(?:if|suppose|unless|whether|otherwise|might|could|may|would have|naive\w*|mistaken\w*|common \w+ is"
    r"|wrongly|incorrectly|tempting|claims?|at first|initially"
    r"|(?:many|some|people|students)(?: \w+)? (?:say|think|answer|guess))\b"
)
SUBORDINATE = _cue(r"\b(?:because|since|where|whereas|while|which|when|assuming|although|compared|check|verify|note)\b")
CONCLUSION = _cue(
    r"\b(?:so|thus|therefore|hence|finally|giv(?:es|ing)|yield(?:s|ing)|leav(?:es|ing)|gets?|obtain|result)\b|⇒"
)
CONTRAST = _cue(r"\b(?:but|however|instead|though|really|in fact|alternatively|also|another)\b")
DOUBT = _cue(r"\b(?:either|or|maybe|perhaps|possibly|alternatively)\b")

# Just after a value.
CONTINUES = re.compile(r" ?[=≈](?! ?$)")
REJECTED = _cue(
    r"\)?,? \(?(?:(?:which )?(?:is|are|was|would be|seems|looks) (?:not|wrong|incorrect|false|tempting|a (?:\w+ )?"
    r"(?:mistake|trap|error))|(?:is|are|ca)n't|cannot|wrong\b|incorrect\b)"
)
ENDORSED = _cue(r"\)? (?:is|are) (?:the |my )?(?:correct|right|best|final|answer)\b")
_HAPPENS = "needed|required|left|stored|produced|formed|dissipated|delivered|released|absorbed|emitted|used|present"
DESCRIBED = _cue(rf" ?\?| (?:is|are|was|would|has|have|seems)\b(?! (?:the|{_HAPPENS})\b)")
OPEN_ENDED = _cue(r",? ?\(?(?:or|and up|at most|at least|if|unless)\b(?! so\b)")
PLURAL = _cue(r"(?: [a-z]{3,}(?<!s))? ([a-z]{3,}s)\b")
PREDICATE = _cue(r" (?!because|since|as\b|and\b|not\b|is the\b)[a-z]{2,} [a-z]")

# All that lies between two values.
ALTERNATIVE = _cue(
    r"[ ,;(]*(?:(?:or|maybe|perhaps|possibly|alternatively|else|even|also|it|is|could|might|may|be|option)[ ,]*)+"
    r"(?:\S{1,10} ?= ?)?| ?/ ?"
)
LISTED = _cue(r" ?[,;(/]?\s?(?:and )?")
RANGE = _cue(r" ?(?:-|to|\.\.) ?")
ODDS = _cue(r" (?:in|out of) ")
SAME_BREATH = _cue(r",? (?:or|nor|and) (?:option )?")
