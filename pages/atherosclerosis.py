"""The atherosclerosis study's page."""

from core.ui.model_controls import model_settings
from core.ui.page import Parts
from core.ui.study_page import study_page

study_page("atherosclerosis", Parts(settings=model_settings))
