"""Asks DuckDB about a Space Tyckiting dataset.

Usage: salvo record tyckiting hunter mastermind --out data/hunter; python queries.py data/hunter
"""

import sys

import duckdb

import salvo

QUERIES = {
    "How far did each shot miss? Bots move before cannons fire, so a shot meets the next step's positions.": """
        SELECT agent, least(miss, 5) AS miss, count(*) AS shots
        FROM (
            SELECT episode, e.seat, min(abs(e.x - u.x) + abs(e.y - u.y) + abs(e.x + e.y - u.x - u.y)) // 2 AS miss
            FROM events e JOIN units u USING (episode)
            WHERE e.kind = 'cannon' AND u.step = e.step + 1 AND u.seat != e.seat
            GROUP BY episode, e.step, e.seat, e.unit
        ) JOIN seats USING (episode, seat)
        GROUP BY ALL ORDER BY ALL""",
    "How much does the first kill decide?": """
        SELECT agent AS lost_a_bot_first, count(*) AS games, round(avg(score), 3) AS score
        FROM (SELECT episode, arg_min(seat, (step, seat)) AS seat FROM events WHERE kind = 'die' GROUP BY episode)
        JOIN seats USING (episode, seat)
        GROUP BY ALL ORDER BY ALL""",
    "When is the damage dealt?": """
        SELECT agent, step // 10 * 10 AS from_step, round(avg(reward_damage_dealt), 3) AS damage_a_turn
        FROM steps JOIN seats USING (episode, seat)
        WHERE NOT (terminated OR truncated) AND step < 40
        GROUP BY ALL ORDER BY ALL""",
}


def main(path: str) -> None:
    data, database = salvo.load(path), duckdb.connect()
    database.register("steps", data.scan("steps"))
    database.register("episodes", data.scan("episodes"))
    database.register("units", data.table("units"))
    database.register("events", data.table("events"))
    database.sql("""
        CREATE VIEW seats AS
        SELECT episode, generate_subscripts(agents, 1) - 1 AS seat, unnest(agents) AS agent, unnest(scores) AS score
        FROM episodes""")
    for question, query in QUERIES.items():
        print(question)
        print(database.sql(query))


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
