"""BQR Explorer. Start it with ``streamlit run app.py`` or ``bqr app``."""

import streamlit as st

from bqr_ui import frame
from bqr_ui.hosting import server

MENU = {
    "Start": [("home", "Home", "home"), ("playground", "Playground", "draw"), ("lessons", "Lessons", "school")],
    "Build": [("data", "Data", "table"), ("train", "Train", "play_circle"), ("compare", "Compare", "leaderboard")],
    "Understand": [
        ("bands", "Bands", "ssid_chart"),
        ("confidence", "Confidence", "speed"),
        ("noise", "Noise", "grain"),
        ("explain", "Explain", "lightbulb"),
    ],
    "Use": [
        ("what_if", "What if", "tune"),
        ("decide", "Decide", "gavel"),
        ("score", "Score", "checklist"),
        ("monitor", "Monitor", "monitor_heart"),
    ],
    "From the papers": [("learning_rates", "Learning rates", "sprint")],
}


def navigate() -> None:
    frame.run_page(MENU)


# Given a function, Streamlit leaves pages/ to us, so a cold link to any page comes through navigate().
app = st.App(
    navigate,
    routes=server.routes(),
    middleware=server.middleware(),
    lifespan=server.lifespan,
    on_script_error=frame.show_error,
)

if __name__ == "__main__":  # Streamlit's AppTest runs this file as a plain script
    navigate()
