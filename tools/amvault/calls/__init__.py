"""What a tool call runs and writes: bash, PowerShell and patches. It knows of no vault."""
