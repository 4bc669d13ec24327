"""salvo's encodings of Halite IV and its sampling. The tests hold them to env/halite4, bit for bit.

Features are worked out as doubles and then rounded, which for one operation gives what float32 does.
"""
