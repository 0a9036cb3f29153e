# with: n=many ok=perhaps data={
input $n as number # error: must be a number
input $ok as yes/no # error: yes or no
input $data as json # error: not valid JSON
input $topic # error: not given
