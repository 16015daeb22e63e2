task: logs
name: sample
