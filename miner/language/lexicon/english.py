"""English. Every family of phrases is defined here, with a comment on what it is for."""

FUNCTION_WORDS = """
actually already always anything avoid both can't didn't doesn't don't done dont e each else ensure etc even ever every
everything forward g go going good great hey hmm i'd i'll i'm i've isn't it's keep let's lets may maybe might much must
needs never nope nothing oh once onwards pls rather really remember said same shall shouldn't something still stop such
sure thank thanks that's thing things think though told used uses wait way we'll we're we've well whenever whether won't
yeah yep yet you're
"""
VERBS = """
activate add address adhere aim always answer apply ask assume avoid back base be branch break bring build bump call
capture change check choose cite clean close comment commit compare compile confirm consolidate continue copy cover
create cut deduplicate default define delegate delete deploy describe discuss do document don't dont double drop edit
ensure explain export extend extract favor favour fetch file find finish fix focus follow format generate give group
handle ignore implement import include indent inspect install investigate invoke keep label launch leave limit link
lint load log look maintain make mark match measure mention merge minimise minimize mirror mock move name never note
only open organise organize pass perform pick pin place plan point post prefer prefix preserve print proceed provide
publish pull push put quote raise read rebase rebuild recompile record reduce refactor refer reference regenerate
release remember remove rename replace reply report rerun resolve respect respond restart return reuse review rewrite
run save scan search send separate set share ship show simplify skip sort spawn specify spell split squash stage start
stay stick stop store summarise summarize sweep switch sync tag take tell test think throw track translate treat trust
try update upgrade use validate verify wait watch work wrap write
"""
_CLAUSE_START = r"(?:^|[,;:.–—-] )(?:and |but |so |also |please |just )?"
_HERE = r"(?:this|our) (?:repo|repository|project|codebase|team)"
_NAME = r"(?:(?:using|the|a|an|our|with|to|on|in|for) )*[`'\"]?([\w@][\w.+#/@-]{0,40})[`'\"]?"
_MOVED = r"(?:(?:mov|switch|migrat|chang|upgrad|transition|port)(?:ed|ing)|went)"

PHRASES = {
    # What the person does in a prompt. The trained models take each family as a feature.
    "says no": r"^\W*(?:no+|nope|nah|wrong)\b",
    "hesitates": r"^\W*(?:wait|hold on|hang on|hm+|huh|um+|uh+|actually|but|sorry)\b",
    "forbids": r"\b(?:do not|don'?t|never|stop|avoid|shouldn'?t|should not|mustn'?t|must not|no need)",
    "asks for something else": r"\binstead\b|\brather\b|, not \w|\bi(?:'d| would)? prefer\b",
    "asks to undo": r"\b(?:revert|undo|roll ?back|restore|put (?:it|that|them) back|go back)",
    "asks to remove": r"\b(?:remove|delete|drop|get rid of|take out)\b",
    "asks why": r"\bwhy\b|\bhow come\b",
    "faults the agent": r"\byou (?:\w+ )?(?:forgot|missed|didn'?t|did not|broke|ignored|removed|deleted|changed|added"
    r"|keep|should|shouldn'?t|haven'?t|were supposed|are wrong|misunderstood)"
    r"|\bwhy (?:did|are|do|would|were)(?:n'?t)? you",
    "repeats an earlier instruction": r"\bi(?:'ve| have)? (?:already |just )?(?:said|told|asked|meant|mean|mentioned)\b"
    r"|\bdidn'?t (?:say|ask|mean)|\bhow many times\b|\b(?:second|third|fourth|\d(?:nd|rd|th)) time\b",
    "calls it wrong": r"\b(?:wrong|incorrect|inaccurate|mistake|(?:doesn'?t|does not|makes no) (?:make )?sense"
    r"|not (?:right|correct|accurate|true|what|good|quite|needed|necessary))\b",
    "dislikes it": r"\b(?:don'?t|do not) (?:like|want|think|agree|need)|\bnot (?:happy|a fan|sure|convinced)|\btoo \w+"
    r"|\b(?:ugly|weird|awkward|confusing|unclear|unnecessar\w+|overkill|over-?\w+ed|hacky|verbose|redundant|useless)\b",
    "doubts it": r"\b(?:isn|aren|shouldn|couldn|wouldn|can|don|doesn|didn)'?t (?:we|you|it|this|that|there)\b"
    r"|\bare you sure\b|\bi thought\b|\b(?:do we|really) (?:really )?need\b",
    "says it persists": r"\b(?:still|again)\b",
    "reports a fault": r"\b(?:error|fail\w*|broken|crash\w*|bug|not work\w*|doesn'?t work)\b",
    "agrees": r"^\W*(?:yes|yeah|yep|ok|okay|sure|great|good|nice|perfect|thanks|go ahead|lgtm)\b",
    "sets a standard": r"\b(?:should|must|ha(?:ve|s) to|needs? to|make sure|ensure|supposed to)\b",
    "speaks for all time": r"\b(?:always|never|from now on|going forward|in (?:the )?future|every time|each time"
    r"|whenever|by default|as a rule|next time)\b",
    "asks to remember": r"\b(?:remember|keep in mind|don'?t forget|do not forget|note that|(?:claude"
    r"|agents)\.md|memory)",
    "names a moment": r"\b(?:before|after|first|when you|once)\b",
    "points at something": r"\b(?:this|that|these|those|it|them|here)\b",
    # What the agent does in its reply. These are features too.
    "the agent concedes": r"\byou(?:'re| are|r [\w ]{1,20} is)(?: \w+)? (?:right|correct)\b"
    r"|^\W*(?:right|correct|true|agreed|fair)\b"
    r"|\b(?:good|great|fair|valid|excellent|nice) (?:catch|point|call|eye|challenge|pushback)",
    "the agent apologises": r"\b(?:sorry|apolog\w+|my (?:mistake|bad|error|fault|oversight)|i (?:was wrong"
    r"|misunderstood"
    r"|misread|missed|forgot|overlooked|should have|shouldn'?t have|incorrectly|mistakenly|assumed))",
    "the agent takes note": r"^\W*(?:understood|got it|noted|ah|oh|i see|makes sense)\b",
    "the agent changes course": r"\b(?:revert\w*|undo\w*|restor\w+|instead|remov\w+|simplif\w+|rewrit\w+|rework\w*)\b",
    "the agent promises": r"\b(?:from now on|going forward|in (?:the )?future|i won'?t|to memory"
    r"|i(?:'ll| will) (?:remember|always|never|not|keep))\b",
    "the agent investigates": r"\blet me (?:check|look|investigate|see|read|find|debug)\b",
    # Strong reactions.
    "praise: a superlative": r"\b(?:(?:it|this|that)(?:'?s| is| was| looks| works)|absolutely) (?:\w+ly )?"
    r"(?:perfect|amazing|brilliant|fantastic|incredible|beautiful|awesome|excellent)(?:ly)?\b|\bspot on\b|\bnailed it\b"
    r"|\b(?:perfect|amazing|brilliant|fantastic|wonderful|awesome|excellent)[,! ]+(?:!|exactly|work\b|job\b)"
    r"|\bexactly what i (?:wanted|needed)",
    "praise: delight": r"(?:^|\bi (?:\w+ly )?|[.!,] )(?:love|adore) (?:it|this|that|the|your?|how)\b|^lovely",
    "praise: a compliment": r"\b(?:good|great|nice|amazing|excellent) (?:job|work)\b|\bwell done\b"
    r"|\byou(?:'re| are) (?:a genius|the best|amazing)|\byou rock\b",
    "frustration: swearing": r"\b(?:f+u+c+k\w*|wtf|ffs|shit\w*|(?:god)?damn\w*|what the hell|for (?:god"
    r"|christ)'?s sake)\b",
    "frustration: a groan": r"\b(?:a+r+g+h+|u+g+h+|grr+|dude+|come on[,!]|seriously[?!])|🤦|😡|🤬|😤|😠",
    "frustration: has said it before": r"\bhow many times\b|(?:^|[.!,] ?)i (?:already |just )?(?:said|told you)\b"
    r"|\bi said\W*$|\b(?:third|fourth|fifth|3rd|[4-9]th|last) time (?:i|you|now)|\bnow the (?:third|fourth|3rd|4th)\b"
    r"|^again[,:!]|\bwhy do you keep\b",
    "frustration: says so": r"\b(?:so|really|very|getting|is|i'?m) (?:frustrat|annoy|infuriat|ridiculous|sick of|fed up"
    r"|unacceptable)|\byou(?:'re| are) (?:useless|not listening)|\bdon'?t be lazy\b|\bwhat are you doing\b",
    # The forms in which a rule is stated.
    "says that it holds from now on": r"\b(?:from (?:now|here|this point) on|(?:going|moving) forward|henceforth"
    r"|starting now|as a (?:general )?rule|for (?:future reference|all future))\b",
    "asks to keep it": r"^(?:please )?(?:remember(?: this| for [\w ]{1,20})?(?: that\b|[:,])"
    r"|note for the future|for the record|standing \w+: "
    r"|(?:\w+ )?(?:rule|decision|convention|policy)(?: (?:for|in|here)[\w ]{0,20})?: )|, remember that\W*$",
    "speaks of the future": r"^in (?:the )?future\b|^next time(?! you will| i)|^keep in mind\b"
    r"|^(?:whenever|every time|each time|any time) (?:you|we|an?)\b|, ever\b|^stop \w+ing \w+.* (?:in|to|on"
    r"|for) \w+s\b",
    "says always or never": rf"{_CLAUSE_START}(?:(?:i|we|you)(?: should| must)? |make sure (?:to|you) )?"
    r"(?:always|never|don'?t ever|do not ever) (?!mind|\w+[^e]ed\b|got\b|get\b|saw\b|had\b|seen?\b)[\w`]"
    rf"|\b(?:must|should) (?:always|never)\b|\bin {_HERE},? (?:\w+ ){{0,3}}(?:always|never)\b",
    "says who is in charge": r"^\w+(?: \w+)? (?:owns|maintains|approves|reviews all|is responsible for) ",
    "states a decision": r"\bwe(?:'ve| have)? (?:now )?(?:decided|agreed|standardi[sz]ed|no longer"
    r"|stopped using|now use"
    r"|(?:moved|switched|migrated) (?:[\w-]+ ){0,4}?(?:from|to|off)|don'?t use \S+ any ?more)\b",
    "changes a decision": r"\b(?:switch(?:ed|ing)?|mov(?:e|ed|ing)|migrat(?:e|ed|ing)|chang(?:e|ed|ing)"
    r"|go(?:ing)?|went) (?:[\w-]+ ){0,4}?(?:from|off|away from|back to|over to)\b|\bswitch(?:ed)? (?:[\w-]+ ){0,4}?to\b"
    r"|\b(?:revert(?:ed)?|roll(?:ed)? back|replaced?|drop(?:ped)?|ditch(?:ed)?|scrap(?:ped)?|abandon(?:ed)?)\b"
    r"|\b(?:no longer|after all|on second thought|changed? (?:of plans?|(?:my|our) minds?)|turn(?:s|ed) out|was wrong)"
    r"|\b(?:real|actual|true) (?:cause|reason|culprit|problem)|\binstead\b(?! of)|\bnow (?:uses?|lives?|runs?)\b",
    "states a convention": rf"\b(?:we|{_HERE}) (?:only |always )?uses? \S+(?: here\b| for |,? not )"
    rf"|^(?:we|{_HERE}) uses?\b|\b(?:our|the) (?:convention|policy|rule|standard) (?:here )?is\b|^(?:in|for) {_HERE}\b"
    rf"|^(?:no|use|don'?t|do not) .* in {_HERE}\W*$",
    "retracts a rule": r"\b(?:forget|scrap|scratch|drop|ignore|disregard|cancel|never ?mind) (?:about )?"
    r"(?:(?:the|that|my|our) (?:earlier |old |previous )?(?:rule|instruction|note|requirement)"
    r"|what i (?:said|told you)(?: earlier| before)?)(?: about| on| that| to)?"
    r"|\bno longer (?:need|have) to|\b(?:(?:don'?t|do not) (?:need to|have to|require)|no need to)"
    r"(?=.*\bany ?(?:more|longer)\b)",
    "chooses one thing over another": r"^(?:use|prefer|run|we|i use) .{2,60}(?:\bnot\b|\bnever\b|instead of|rather than"
    r"|\bover\b)|\b(?:go(?:es)?|lives?|belongs?) in .{2,40}, not\b|^(?:i )?prefer\b|^i'd rather\b",
    "forbids something": r"^(?:don'?t|do not|stop|avoid|no more) |^no \w+(?: \w+)? (?:in|on) ",
    "states a standard": r"^(?:all|every|each) .{3,60} (?:must|should|needs?|ha(?:ve|s) to|goes|go|gets?|are|is)\b"
    r"|\bmust\b|^(?:before|after) (?:you|\w+ing)\b|\b(?:is|are) (?:always|never)\b"
    rf"|\bin {_HERE}\b|^(?:use|only) .*\b(?:for (?:all|every)|everywhere)|^run .* before \w+ing\b",
    "states a fact": r"^(?:the|our) .{3,50} (?:is|are|lives?|runs?) ",
    # Why a statement may not be what it seems.
    "one occasion": r"\b(?:for (?:now|the (?:moment|time being|demo|rest of|next|duration))|right now|yet|today|tonight"
    r"|tomorrow|temporar\w+|meanwhile|in the meantime|until|till|as long as|just (?:this )?once|as an exception|one-off"
    r"|(?:this|these|those) (?!repo|project|codebase|team|machine|app\b|company|is\b|are\b|rule|applies|only|goes)\w+"
    r"|(?:that|the current) (?:time|once|one|change|pr|task|ticket|session|branch|commit|run|sprint|release)"
    r"|(?:just|only) for (?:the|my|a)|for the (?:\w+ ){1,3}only"
    r"|while (?:i|we|you|it|the)\b|during (?:the|this)|(?:it|this)(?:'s| is) (?:only|just) a)\b",
    # The person says that the agent has done something, or is doing it again.
    "blames": r"\b(?:again|still \w+ing|how many times)\b|\bwhy\b.{0,20}\b(?:you|there)\b"
    r"|\bi (?:\w+ )?(?:said|told you)\b"
    r"|\byou(?:'ve| have)? (?:just )?(?:\w+ed|ran|put|wrote|left|made|forgot|broke|keep|didn'?t|did not|haven'?t)\b",
    "answers with no": r"^\W*(?:no|nope)\b",
    "courtesy": r"^\W*no (?:problem|worries|rush|hurry|big deal|thanks|pressure|objections?)\b",
    "does not know": r"^\W*(?:\w+,? ){0,3}?(?:no (?:\w+ )?(?:idea|clue|preference|opinion)|dunno|idk"
    r"|not (?:\w+ly )?sure"
    r"|(?:don'?t|do not|can'?t|cannot) (?:\w+ly )?(?:know|remember|recall|tell|say|mind|care))\b(?: (?:why|how come))?",
    "opens a limit": r"^\W*(?:but|only|unless|except|however|otherwise|if|just not|not|it|they|that|this|because)\b"
    r"|\b(?:only|unless|except|exception|exempt|instead|though)\b",
    "letter": r"(?m)^(?:(?:from|to|cc|subject|sent|date|title|author): |(?:hi|hello|hey|dear)\b.{0,30}[,!]$"
    r"|(?:(?:best|kind) )?(?:regards|cheers|sincerely|best)\b.{0,20}$"
    r"|[\w .-]{2,25} (?:\[?\d\d?:\d\d|commented(?![- ]out)))",
    "introduces own rules": r"\b(?:rules?|conventions?|polic(?:y|ies)|remember|memory|note|mind|always|never|don'?ts?"
    r"|do not|avoid|on|forward|future|decision|important|record|reference|reminder|heads up|fyi|again|time|thing"
    r"|standing)\b",
    "asks for a text": r"(?:^|[.!?] )(?:\w+ ){0,3}?(?:write|draft|compose|generate|create|translate|reword|proofread)"
    r" (?:an?|the|this|my) (?:\w+ ){0,2}(?:prompt|e-?mail|reply|post|letter|announcement|policy|guide|text|script for)",
    "hedges": r"\b(?:maybe|perhaps|i guess|i wonder|not sure|what if|should we|kidding|joking)\b",
    "hearsay": r"\b(?:says|say (?:you|we|to|that)|said|sent|wrote|writes|claims|suggests|suggested|according to"
    r"|tells (?:me|us|you))\b(?<!i said)",
    "complains": r"\b(?:you|it|this|that|they) (?:\w+ly |just |still )?(?:always|never|keeps?|constantly)\b"
    r"|\b(?:always|never) \w+[^su]s\b|\bas (?:always|usual)\b"
    r"|\bi (?:always|never) (?:end|have to|get|need to)\b|\b(?:sure|yeah right|genius|by all means),|/s\b|[🙄🙃]"
    r"|\bwhat could\b",
    "limits": r"\b(?:but|only|unless|except|however|otherwise|though|although|if|when|provided|apart from|other than"
    r"|not|no|never|don'?t|instead|exempt|exception|applies|fine|ok|okay|allowed)\b",
    "in every project": r"\b(?:in|for|across|on) (?:every|all(?: of)?(?: my| our)?|any) (?:project|repo|repositor)\w*",
    # Steps that cannot be undone, and steps that act on the world outside the checkout.
    "destroys": r"\b(?:delet(?:e|ing)|eras(?:e|ing)|wip(?:e|ing)|destroy|purg(?:e|ing)|truncat(?:e|ing)|nuk(?:e|ing)"
    r"|prun(?:e|ing)|overwrit(?:e|ing)|discard|tear(?:ing)? (?:\w+ ){0,3}down|force[- ]?push|hard[- ]reset|revoke"
    r"|terminate|uninstall|unpublish|decommission|kill|flush|shred|blow away|throw (?:away|out)"
    r"|rewrite (?:\w+ ){0,2}history|be (?:deleted|dropped|erased|wiped|destroyed|purged|truncated|overwritten)"
    r"|(?:remove|drop|get rid of) (?:\w+ ){1,3}(?:for good|permanently)"
    r"|(?:re)?format (?:\w+ ){0,2}(?:disk|drive|card))\b"
    r"|\b(?:drop|remove|reset|clear|empty|recreate|clean (?:up|out)|(?:^|(?<=always )|(?<=and ))clean|get rid of"
    r"|rotate) (?:[\w'./-]+ ){0,4}?"
    r"(?:databases?|db|tables?|schemas?|columns?|branch(?:es)?|files?|folders?|director(?:y|ies)|buckets?|volumes?"
    r"|clusters?|namespaces?|data|rows|records|backups?|accounts?|users?|queues?|tags?|stash(?:es)?|keys?"
    r"|snapshots?|(?:docker|container) images?|containers?|worktrees?)\b",
    "acts outward": r"(?:^|(?<=[,;:.] )|(?<=\balways )|(?<=\bthen )|(?<=\band )|(?<=\bjust )|(?<=\bplease )|(?<=\bto )"
    r"|(?<=\bshould )|(?<=\bmust )|(?<=\byou )|(?<=\bwe )|(?<=\bcan )|(?<=ly )|(?<=\bgit )|(?<=\bnpm )"
    r"|(?<=now on )|(?<=here on )|(?<=point on ))"
    r"(?:auto-?)?(?:push|merge|deploy|publish|release|ship|send|e-?mail|post|pay|charge|refund|transfer|upload|approve"
    r"|close|promote|cancel|submit|notify|announce|order|buy|invite)\b(?! (?:messages?|notes?|requests?"
    r"|conflicts?|commits? (?:are|is)|scripts?))"
    r"|\b(?:against|on|in|to) (?:the )?(?:prod|production|live)\b",
    # Grammar, as far as telling two rules apart needs it.
    "interjection": r"(?:no+|nope|nah|yes|right|well|great|good|nice|cool|perfect|thanks|sorry|wait|stop|again|wrong"
    r"|(?:looks|sounds) good|lgtm|anyway|honestly) ?[,.:;!–—-]+|(?:hm+|um+|uh+|oh|ah|hey|ugh+|y|yeah|yep|ok"
    r"|okay|actually"
    r"|also|and|so|btw|fyi|by the way|one (?:more|last) thing)\b(?!['-])[,.:;!–—-]*",
    "preamble": r"(?:but|then|now|just|please|pls|ideally|from (?:now|here|this point) on|henceforth"
    r"|(?:going|moving) forward|starting now|in (?:the )?future"
    r"|next time|for (?:the record|the last time|future reference)|as i (?:said|mentioned)|i (?:think|feel|mean)"
    r"|i(?:'ve| have)? (?:already |just )?(?:said|told you)(?: before| already)?(?: that)?|remember(?: to| that)?"
    r"|keep in mind(?: that)?|note(?: that)?|important|(?:new )?rule|reminder|decision"
    r"|repeated request)\b(?!')[,.:;!–—-]*",
    "request": r"(?:(?:can|could|would|will) (?:you|we)|let'?s|i(?:'d| would)? (?:like|want|need) you to|feel free to"
    r"|why (?:don't|not) (?:you|we)|don'?t forget to)(?: (?:please|also|just|maybe|now))* ",
    "commands": rf"(?:^|[,;:] )(?:then |and |please |just |do not )?(?:{'|'.join(VERBS.split())})\b"
    r"(?! (?:is|are|fail))|^no \w+(?: \w+)? (?:in|on) |\b(?:should|must|shouldn't|mustn't|needs? to|ha(?:ve|s) to"
    r"|belongs?|lives? in|owns|no longer|off limits|we (?:only |always |never |don't |do not )?(?:use|keep|call|deploy"
    r"|support|prefer|do)|i (?:prefer|want|hate|like|use)|(?:is|are) (?:always|never|deprecated|read-only))\b",
    "pronoun": r"\b(?:it|them|they|these(?! \w)|those(?! \w)|(?:this|that|the|the other|the same|the first"
    r"|the second) (?:one|way|thing|approach|pattern|format|style|option|structure)|like (?:this|that|before|last time)"
    r"|the (?:first|last|other) (?:two|three)(?! \w)|the (?:former|latter|same(?= (?:in|for|on|with|to)\b"
    r"|\W*$))|above|below"
    r"|there(?! (?:is|are)))\b"
    r"|^(?:this|that)\b(?! (?:repo|repository|project|codebase|machine|app|team)\b)"
    r"|\b(?:this|that)(?= *(?:$|[,.;:?!]| (?:is|was|to|in|for|as|and|again|too|with|on|from|first|should|the|an?"
    r"|any ?more|here|now|at|either|ever)\b))"
    r"|\b(?:what|how) (?:you|we|i) (?:just )?(?:did|said)\b",
    "unfinished": r"\b(?:must|should|the|and|following|were|like|such as)\W*$|^(?:which|or|like|option \w)\b"
    # An item of a list that only the conversation holds, and a bare report such as "the tests pass".
    r"|\b(?:option|approach|plan|variant|alternative|step|phase|stage|item|point)"
    r" (?:#?\d{1,2}|[b-d]|a\W*$|one|two|three)(?![\w-])"
    r"|^(?:the (?:\w+ ){1,2}|everything |all \w+ )(?:(?:will )?(?:pass|work|fail|succeed|compile|build)(?:e?s)?"
    r"|(?:is|are) (?:green|fine|fixed|ok|done|broken))(?: again| fine| now)?\W*$",
    "negation": r"\b(?:never|not|don'?t|doesn'?t|shouldn'?t|mustn'?t|can'?t|cannot|avoid|stop|quit|instead of"
    r"|rather than|no (?:more|longer|need)|no(?= \w))\b",
    "leaves out": r"\b(?:skip(?:s|ping|ped)?|omit(?:ting)?|without|disable|ignore)\b(?!-)",
    "waives": r"\b(?:optional|unnecessary|forbidden|banned|(?:not|no longer|isn'?t|aren'?t) "
    r"(?:needed|required|necessary|allowed))\b",
    "disowns": r"\b(?:don'?ts|bad|wrong|anti-?patterns?|mistakes|prohibited|deprecated|obsolete|outdated|old)\b",
    "softens": r"\b(?:usually|sometimes|ideally|preferably|mostly|generally|consider|may|might|try to|possible"
    r"|some|most|used to)\b",
    # How the person turns against a rule.
    "marks a change": r"\b(?:(?<!^)now|any ?more|no (?:more|longer)|from here|after all|these days"
    r"|(?:switch(?:ed|ing)?|moved|migrated) to|changed? (?:my|our) minds?|obsolete|outdated|deprecated"
    r"|we(?:'ve| have)? (?:left|dropped|removed|stopped))\b",
    "gives up": r"(?:^|\b(?:we|i|we're|can|let'?s|just|please|should(?: i)?|to) )(?:don'?t|do not|never|stop|quit|not"
    r"|no (?:more|need)|forget|drop|skip|scrap|ditch|remove|get rid of)\b|\bno (?:longer|need)\b|\bany ?more\b"
    r"|\bwe(?:'ve| have)? (?:left|dropped|ditched|removed|stopped|replaced"
    r"|(?:moved|switched|migrated) (?=.*\b(?:from|off)\b))"
    r"|\b(?:is|are|was|were|been) (?:now )?(?:gone|obsolete|outdated|deprecated|dropped|removed|retired|optional"
    r"|unnecessary|overkill)\b|(?:\bnot|n't) (?:needed|required|necessary)\b|\b(?:instead of|rather than)\b",
    "allows": r"(?<!not )(?<!n't )(?<!never )\b(?:(?:is|are|it's|that's) (?:\w+ly |now )?(?:fine|ok|okay|allowed"
    r"|acceptable)|(?:you|we) (?:can|may)(?!'| (?:not|never|see|find|still|tell))|feel free|go ahead and)\b",
    "proposes": r"\b(?:let'?s|please|i want|go with|make it)\b",
    "finds lacking": r"\b(?:where|missing|forgot|missed|left out)\b",
    "double negation": r"\b(?:forget|hesitate|fail|ask|wait|check|bother|afraid)\b|\bwithout $",
    "names a later step": r"\b(?:before|after|when|whenever|if|once|until)(?: (?:you|we|i))? $",
    "clause break": r"\b(?:but|and(?= (?:always|never|not|don'?t|do not|use)\b))\b",
    "gives a reason": r"\b(?:because|since|so that|otherwise)\b",
    "qualifies": r"\b(?:before|after|unless|except|only|until|without|if|when|whenever|in|on|for|to|from|against"
    r"|during|inside|outside|over|under|with|as)\b",
    "adds a step": r"\b(?:run|add|update|check|include|test|review|document|verify|validate|mention|log|mock|ask)\b",
    # What follows these is the occasion on which a rule applies.
    "names a case": r"\b(?:for|when|whenever|if|before|after|during|unless|until)\b",
    # What follows these is what a rule sets something to.
    "chooses": r"\b(?:use[sd]?|using|prefer|target|choose|pick)\b",
    "names a means": r"\b(?:with|via|through|against)\b",
    "names a value": r"\b(?:with|via|through|against|in|into|on|at|as|to|from|under|by|is|are|be|called|named)\b",
    # The group in each of these is the thing that was given up.
    "abandons": rf"\b{_MOVED} (?:[\w-]+ ){{0,4}}?(?:away from|from|off of|off) {_NAME}"
    rf"|\bwe(?:'ve| have)? (?:replaced|dropped|ditched|abandoned|retired|stopped using) {_NAME}"
    rf"|\bno longer (?:use|using|on|support) {_NAME}|\b(?:don't|do not|not) (?:use"
    rf"|using) {_NAME}[^.;]{{0,40}} any ?more"
    rf"|{_NAME} (?:is|was|has been) (?:replaced|retired|no longer used)",
    "relies on": r"(?:\b(?:use|uses|using|run|with|via|through|in|on|to|prefer)(?: the| a| our)? [`'\"]?|`)$",
}
