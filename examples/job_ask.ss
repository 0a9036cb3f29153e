# Answer each question from a folder of PDF and Word files, with the file and page.
read the lines of examples/data/handbook/questions.txt into questions
start with an empty list called answers
for each question in questions
    find the passages in examples/data/handbook/documents that answer the question, as found
    take the first of found and call it source
    infer a short answer to the question using only the source's text, as reply
    add a row to answers with the question, the reply, the source's file and the source's page
end
save the answers to out/answers.csv
