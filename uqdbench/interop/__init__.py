"""Bridges to Gymnasium, pyribs and QDax."""
