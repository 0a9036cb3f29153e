if false:
    $a = 1
end
%print $a # error: has not run
