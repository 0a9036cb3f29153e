load invoices.csv as invoices
