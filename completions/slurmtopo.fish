# fish completion for slurmtopo. The program itself says what may come next.

function __slurmtopo_complete
    set -l words (commandline -opc | string replace -r '^~/' $HOME/)
    set -l token (commandline -ct)
    set -l typed (string replace -ra '["\'\\\\]' '' -- "$token")
    set -l option (string match -r -- '^--[^=]*=' "$token")
    set -l path (string replace -r -- '^--[^=]*=' '' "$token")
    for line in (command $words[1] complete -- $words[2..-1] "$typed" 2> /dev/null)
        switch $line
            case :files
                printf '%s\n' "$option"(__fish_complete_path "$path")
            case :directories
                printf '%s\n' "$option"(__fish_complete_directories "$path")
            case '*'
                printf '%s\n' $line
        end
    end
end

complete -c slurmtopo -f -a '(__slurmtopo_complete)'
