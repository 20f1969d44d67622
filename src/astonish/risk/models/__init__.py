"""The risk models. Each is a `RiskModel`."""
