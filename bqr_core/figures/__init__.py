"""One result in, one Plotly figure out; modules mirror the studies. Internal."""
