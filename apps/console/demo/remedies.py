from apps.console.demo.stage import Stage, Story


def stories(stage: Stage) -> list[Story]:
    return []
