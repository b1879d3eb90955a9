"""`srengine methods`"""

import click


@click.command("methods")
@click.argument("name", required=False)
def list_methods(name: str | None) -> None:
    """List the methods, or the parameters of the method NAME."""
    from srengine import methods
    from srengine.study.presets import presets

    text = click.HelpFormatter()
    if name is None:
        text.write_dl([(m.name, f"{m.title}: {m.summary}") for m in methods.METHODS.values()])
        for failure in methods.METHODS.failures:
            click.echo(failure, err=True)
    else:
        method = methods.find(name)
        text.write_text(f"{method.title}: {method.summary}\n\n{method.citation}")
        if rows := [
            (
                f"{p.name}={p.format(getattr(method.defaults, p.name))}",
                f"{p.help} Takes {p.allowed}.",
            )
            for p in method.defaults.describe()
        ]:
            with text.section("Parameters"):
                text.write_dl(rows)
        if len(named := presets(name)) > 1:
            text.write_text(f"\nPresets: {', '.join(named)}")
    click.echo(text.getvalue(), nl=False)
