"""Figures as picture files, drawn without a browser.

Plotly's own exporter needs Chrome, which pip cannot install, so Matplotlib draws each chart
again from Plotly's description of it. It knows what ``views.draw`` makes, and refuses other
kinds of trace.
"""
