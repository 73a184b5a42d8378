"""Boards, audits and screening. An accusation must never be wrong, so proof stays apart."""
