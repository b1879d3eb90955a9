"""`srengine replay`"""

from pathlib import Path

import click

from srengine.errors import InputError


@click.command()
@click.argument("path", metavar="PROJECT", type=Path)
@click.option("--csv", "table", metavar="FILE", type=Path, help="Write the numbers.")
@click.option("--figure", metavar="FILE", type=Path, help="Write the figure: .png, .pdf or .svg.")
@click.option(
    "--moved",
    metavar="OLD NEW",
    type=(str, Path),
    multiple=True,
    help="The file that the project calls OLD is now at NEW.",
)
def replay(
    path: Path, table: Path | None, figure: Path | None, moved: list[tuple[str, Path]]
) -> None:
    """Run a saved project again, and check its numbers.

    The exit status is 1 if a source or a number is not as it was saved.
    """
    from srengine.study.publishing.figure import format_of
    from srengine.study.publishing.numbers import as_csv, findings
    from srengine.study.publishing.opening import reopen
    from srengine.study.publishing.sources import Moved, refuse_overwriting
    from srengine.system.files import write_atomically

    if figure:
        format_of(figure)
    try:
        project, change, note = reopen(path, dict(moved))
    except Moved as error:
        raise InputError(f"{str(error)[:-1]}; say where it is with --moved OLD NEW.") from error
    for target in filter(None, (table, figure)):
        refuse_overwriting(target, [path])
        project.spare_inputs(target)
    for warning in filter(None, (change, note)):
        click.echo(warning, err=True)

    comparison, found = project.run(), []
    for finding in findings(project, comparison):
        found.append(finding)
        click.echo(f"{finding.table}\n")
    if table:
        write_atomically(table, as_csv(finding.table for finding in found))
    if figure:
        project.write_figure(figure, comparison)

    differences = [line for finding in found for line in finding.differences()]
    saved = sum(len(row) for finding in found for row in finding.saved.values())
    if differences:
        click.echo("\n".join(["The numbers differ from the saved ones.", *differences]), err=True)
        if project.other_version:
            click.echo(
                f"{path.name} was saved by another version ({project.other_version}). The methods "
                "may have changed since, which may explain the differences.",
                err=True,
            )
    else:
        click.echo(
            f"All {saved} saved numbers are reproduced." if saved else "No numbers are saved."
        )
    if differences or change:
        raise SystemExit(1)
