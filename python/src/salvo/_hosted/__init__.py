"""Modules that the salvo program carries and runs: games and models of the user's, behind pipes."""
