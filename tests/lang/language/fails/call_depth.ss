def again:
    %again # error: 1,000 deep
end
%again
