for each $x in "a\nb": # error: %lines
end
