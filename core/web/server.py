from streamlit.web import cli

from core.web.paths import APP_FOLDER


def serve(port: int) -> None:
    # Flags outrank a Streamlit config in the folder that the user happens to be in.
    private = ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
    cli.main(["run", str(APP_FOLDER / "app.py"), f"--server.port={port}", *private])
