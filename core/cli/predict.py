"""``bedside predict``."""

import sys
from argparse import Namespace
from dataclasses import replace

from core.analysis.validation_paper import validation_paper
from core.cli.files import check_writable, write
from core.cli.inputs import attachments, matches, read_bytes
from core.cli.joins import joined_paths, table_and_options
from core.cli.output import print_json, tell
from core.cli.showing import as_text, write_report
from core.execution.runner import Runner
from core.messages.errors import InputError
from core.outcomes import external_sections
from core.scoring.cases import read_cases
from core.scoring.score import score
from core.studies.opening import load_model
from core.studies.scoring_flags import scoring_flags
from core.views.blocks import Listing
from core.views.downloads import as_csv
from core.views.quality import scores_table


def predict(arguments: Namespace) -> None:
    check_writable(
        [arguments.report, arguments.recalibrate],
        arguments.file,
        arguments.model,
        *joined_paths(arguments),
    )
    model = load_model(read_bytes(arguments.model))
    data, options = table_and_options(arguments)
    cases = read_cases(model, data, options, attachments(arguments), matches(arguments))
    scores = score(model, cases, above=arguments.above)
    if not arguments.json:
        sys.stdout.write(as_csv(scores.frame))
    tell(scores.notes)
    external = scores.external and replace(scores.external, are_new=arguments.new_patients)
    needs_verdict = arguments.report or arguments.recalibrate or arguments.json
    if obstacle := scores.unmatched or (external and external.doubt):
        if needs_verdict:
            raise obstacle
        tell([f"{obstacle} {obstacle.flag}"])
        return
    if external is None:
        if needs_verdict:
            raise InputError(
                "--report, --recalibrate and --json take a file with the model's outcome, and no "
                "bone model."
            )
        return
    quality = Listing("External validation", scores_table(external.held_out))
    content = external_sections(external)
    print(as_text([*content.headline(), quality]), file=sys.stderr)
    if arguments.json:
        print_json({"validation": content.summary(), "simulated": external.is_simulated})
    if arguments.report:
        flags = scoring_flags(cases.table, options, matches(arguments))
        paper = validation_paper(content, scores, arguments.file.name, flags)
        write_report(arguments.report, paper, Runner())
    if arguments.recalibrate:
        new, blocks = content.recalibrate(Runner())
        print(as_text(blocks), file=sys.stderr)
        write(arguments.recalibrate, new.to_bytes())
