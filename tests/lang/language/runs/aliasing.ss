$a = [[0]]
%append $a[0] 1
$b = $a
$part = $a[0]
%append $a[0] 2
%append $b 3
%print [$a, $b, $part] # prints: [[[0, 1, 2]], [[0, 1], 3], [0, 1]]
$self = [1]
%append $self $self
for each $item in $self:
    %append $self 0
end
%print $self # prints: [1, [1], 0, 0]
$rec = {}
$rec.n = 1
def change $list $fresh=[]:
    %append $list 9
    %append $fresh 9
    $rec.n = 2
    return $fresh
end
%change $part
%print [(%change $part), $part, $rec] # prints: [[9], [0, 1], {"n": 1}]
$rows = [$rec, $rec]
for each $row in $rows:
    $row.n = 5
end
$rows[0].n = 7
%print $rows # prints: [{"n": 7}, {"n": 1}]
