"""Forecast each monthly series 18 months ahead with statsforecast's AutoETS, and print JSON."""

import json
import sys

import pandas
from statsforecast import StatsForecast
from statsforecast.models import AutoETS

frame = pandas.read_csv(sys.argv[1], parse_dates=["month"])
frame = frame.rename(columns={"shop": "unique_id", "month": "ds", "sales": "y"})
found = StatsForecast([AutoETS(season_length=12)], freq="MS").forecast(18, frame, level=[95])
print(json.dumps(found["AutoETS"].tolist()))
