# Post a digest to a webhook. Its token stays in the settings: run it with --config examples/job_notify.toml
the program takes an address, by default https://hooks.example.com/digest
load examples/data/shop/sales.csv as sales
total the amount of the sales by item, as totals
infer a one-sentence digest of the totals, as digest
make a record called message with text set to the digest
post the message to the address
