# Totals by month, a chart and a written summary, as a Word file and a web page. It needs the charts extra.
load examples/data/shop/sales.csv as sales
total the amount of the sales by month, as monthly
draw a bar chart of amount by month from monthly and call it picture
infer a two-sentence summary of monthly, as summary
make a list of "# Sales by month", the summary, the picture and monthly, and call it parts
make a report out/sales.docx from the parts
make a report out/sales.html from the parts
