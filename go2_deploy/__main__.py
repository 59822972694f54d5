import typer

from go2_deploy.cli.train import train

app = typer.Typer()
app.command()(train)
app.callback()(lambda: None)
app()
