"""Secrets that are stored, ordinary lines that are masked, and what masking costs.

Arguments name other folders of logs to read in place of the real logs. To compare with maintained rule sets, install
`detect-secrets`, and set GITLEAKS_RULES to a copy of gitleaks' `config/gitleaks.toml`.
"""

import os
import re
import sys
import time
import tomllib
import warnings
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

from benchmarks import bench
from benchmarks.made_up_secrets import leaks, samples
from benchmarks.stress import growth, pumping
from hardwon import agents
from hardwon.agents.logfile import LogFile
from hardwon.capture.sanitise import safe_event
from hardwon.capture.withholding import NOTES
from hardwon.core.model import Event, SessionRef, ToolCall
from hardwon.core.redact import former, looks, masked
from hardwon.text.plain import clean, without_marked

COUNT, SEED = 10_000, 2031
_CUES = (
    "password=",
    "key:",
    "mysql -p",
    "echo",
    "<<A > .env\n",
    "x/.env:a\n",
    "://a:",
    "ABC=",
    "data: {",
    "YWJj" * 19 + "\n",
)
SESSION = SessionRef("bench", "secrets", "/nowhere/shop")


def stored(command, output, exclude=()):
    event = Event(SESSION, "tool", "", 0, call=ToolCall("Bash", "shell", command, output=output))
    return safe_event(event, SESSION, exclude).call.output


def generated(rules):
    made = list(samples(COUNT, SEED))
    kinds = Counter(sample.kind for sample in made if leaks(sample.secret, stored(sample.command, sample.text)))
    others = {"by shape alone, as store format 16 did": former.redact, **other_rule_sets(rules)}
    baseline = "; ".join(
        f"{name}: {sum(leaks(sample.secret, mask(sample.text)) for sample in made):,}" for name, mask in others.items()
    )
    result = f"{kinds.total()} of {COUNT:,}" + "".join(f", {count} {kind}" for kind, count in kinds.items())
    bench.show("Generated secrets of which 8 characters in a row are stored", result, baseline, "none", not kinds)


def other_rule_sets(gitleaks_rules):
    """All that either reports is masked, with no allow-list or entropy floor to hold it back."""
    found = {}
    if gitleaks_rules:
        start, patterns = time.process_time(), list(gitleaks_patterns(gitleaks_rules))
        name = f"gitleaks' {len(patterns)} rules, compiled in {(time.process_time() - start) * 1000:.0f} ms"

        def hits(text):
            cued = (pattern for words, pattern in patterns if any(word in text.lower() for word in words))
            return (hit.span() for pattern in cued for hit in pattern.finditer(text))

        found[name] = lambda text: masked(text, hits(text))
    if find_spec("detect_secrets"):
        start = time.process_time()
        from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class

        plugins = [plugin() for plugin in get_mapping_from_secret_type_to_class().values()]

        def mask(text):
            for secret in {
                secret for line in text.splitlines() for one in plugins for secret in one.analyze_string(line)
            }:
                text = text.replace(secret, "*")
            return text

        found[f"detect-secrets, loaded in {(time.process_time() - start) * 1000:.0f} ms"] = mask
    return found


def gitleaks_patterns(path):
    """Each with its keywords. Go allows `(?i)` anywhere, and has other names for two things."""
    for rule in tomllib.loads(Path(path).read_text("utf-8"))["rules"]:
        if source := rule.get("regex"):
            plain = source.replace("(?i)", "").replace(r"\z", r"\Z").replace("[[:alnum:]]", "[A-Za-z0-9]")
            with warnings.catch_warnings(action="ignore"):
                yield rule.get("keywords", [""]), re.compile(plain, re.IGNORECASE if "(?i)" in source else 0)


def events_in(folders):
    """Each once, at its fullest."""
    for path in sorted(path for folder in folders for path in folder.rglob("*") if path.is_file()):
        log = LogFile(path)
        if reader := next((one for one in agents.log_formats().values() if one.recognises(log)), None):
            yield from {(item.kind, item.key): item for item in reader.read(log) if isinstance(item, Event)}.values()


def texts_of(event):
    return (event.call.subject, event.call.patch, event.call.output) if event.call else (event.text,)


def real(folders):
    """The logs were published without their secrets, so every line that changes counts as masked wrongly.

    That overstates it, since a command may really have shown a credentials file.
    """
    lines, changed, withheld, formerly, size, seconds = 0, 0, 0, 0, 0, 0.0
    for event in events_in(folders):
        start, safe = time.process_time(), safe_event(event, event.session)
        seconds += time.process_time() - start
        for raw, kept in zip(texts_of(event), texts_of(safe) if safe else ("",), strict=True):
            plain = without_marked(clean(raw)).strip()
            lines, size = lines + plain.count("\n") + bool(plain), size + len(plain)
            withheld += lost(plain, kept) if kept in NOTES else 0
            changed, formerly = changed + lost(plain, kept.strip()), formerly + lost(plain, former.redact(plain))
    result = f"{changed / lines:.3%} ({changed:,} of {lines:,}, {withheld:,} of them in withheld outputs)"
    bench.show(
        "Real lines masked or withheld", result, f"by shape alone: {formerly:,}", "under 0.1%", changed < lines / 1000
    )
    bench.show("Real text made safe", f"{size / 1e6 / seconds:.0f} MB a second")


def lost(text, safe):
    return 0 if text == safe else (Counter(text.split("\n")) - Counter(safe.split("\n"))).total()


def linearity():
    """Each pattern that has been used is cut into fragments, and the whole of the masking is run on them repeated."""
    patterns = [pattern for pattern in looks.PATTERNS.values() if isinstance(pattern.pattern, str)]
    pumps = [pump for pattern in patterns for pump in pumping.pumps(pattern, 3)]
    pumps += [pumping.Pump(start, run, "") for start in ("", "kind: Secret\n.env password=") for run in growth.RUNS]
    pumps += [pumping.Pump("", cue + end, "") for cue in _CUES for end in ("", " ")]
    cues = "\nkind: Secret\ncat .env; echo > tee sed -i << :// @ private key\n"
    slow = [str(pump) for pump in pumps if pumping.outgrows(lambda text: stored("ls", text + cues), pump, 8000, 0.02)]
    bench.show("Texts on which the time outgrows the length", f"{len(slow)} of {len(pumps)}", "", "none", not slow)
    print(*(f"    {one}\n" for one in slow), sep="", end="")


def main():
    rules = os.environ.get("GITLEAKS_RULES")
    with bench.scratch() as folder:
        if folders := [Path(name) for name in sys.argv[1:]]:
            return real(folders)
        generated(rules)
        real([bench.real_logs(folder)])
        return linearity()


if __name__ == "__main__":
    main()
