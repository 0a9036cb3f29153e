# The same program runs on any model: strusky examples/configuration.ss --config other.toml
input $review as text = "The soup was cold, but the staff were lovely."

$verdict = infer "Judge this review: $review" as {mood: one of "glad", "mixed", "cross", stars: number from 1 to 5}
output $verdict as json
