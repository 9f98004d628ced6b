"""Commands for the gates on offer."""

from typing import BinaryIO

import click

from hardwon.core.decoding import text_of
from hardwon.gates import render as gates_render
from hardwon.offers import actions, render
from hardwon.runtime.command import Run, command, warn
from hardwon.text.plain import one_line

_ids = click.argument("ids", nargs=-1, metavar="[ID]...")
_all = click.option("--all", "every", is_flag=True, help="All that `gate offers` lists.")


@command()
def offers(run: Run) -> None:
    """List gates for the rules in CLAUDE.md or AGENTS.md, and how often each was broken.

    \b
    hardwon gate offers
    """
    found = actions.gate_offers(run.runtime, project=run.project)
    run.emit(found, lambda: render.offers(found))


@command()
@_ids
@_all
def accept(run: Run, ids: tuple[str, ...], every: bool) -> None:
    """Turn on gates that `gate offers` lists.

    \b
    hardwon gate accept --all
    """
    _check_choice(ids, every)
    made = actions.accept_offers(run.runtime, run.actor, *ids, project=run.project)
    lines = [*map(gates_render.line, made), "Undo any of them: hardwon gate off ID" if made else "No gate is on offer."]
    run.emit({"gates": made}, lambda: "\n".join(lines))


@command()
@_ids
@_all
def decline(run: Run, ids: tuple[str, ...], every: bool) -> None:
    """Stop gates from being offered.

    \b
    hardwon gate decline --all
    """
    _check_choice(ids, every)
    declined = actions.decline_offers(run.runtime, run.actor, *ids, project=run.project)
    lines = [f"Declined {one.id}: {one_line(one.rule, 200)}" for one in declined]
    run.emit({"declined": declined}, lambda: "\n".join(lines) or "No gate is on offer.")


@command()
@_ids
@click.option("--answer", type=click.File("rb"), help="An agent's answer to the request. `-` is stdin.")
def translate(run: Run, ids: tuple[str, ...], answer: BinaryIO | None) -> None:
    """Have your agent or model make gates for the rules that Hardwon could not read.

    With no model set up, it prints a request for an agent. What passes Hardwon's checks appears in `gate offers`.

    \b
    hardwon gate translate
    """
    if ids and answer:
        raise click.UsageError("Give ids, or else --answer: its entries have their own.")
    given = text_of(answer.read()) if answer else None
    done = actions.translate_rules(run.runtime, run.actor, *ids, answer=given, project=run.project)
    faults = sum(one.is_fault for one in done.untranslated)
    failure = ("invalid_input", f"{faults} of the translations failed their checks.") if faults else None
    run.finish(done, lambda: render.translations(done), failure)
    if done.request and run.actor.is_user:
        warn("No model is set up. Tell your agent: run `hardwon gate translate` and do what it says.")


def _check_choice(ids: tuple[str, ...], every: bool) -> None:
    if bool(ids) == every:
        raise click.UsageError("Give ids, or else --all. `hardwon gate offers` lists them.")
