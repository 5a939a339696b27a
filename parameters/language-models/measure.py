"""Write cells.csv: real measurements of small open language models on short questions that this script generates.

Every model answers every question under two prompts, several times, with sampling. A reply is right if the first of
the question's possible answers that its first line names is the true one. Needs torch and transformers, which sapkit
does not, and downloads the models from Hugging Face.
"""

import csv
import random
import re
from pathlib import Path
from typing import NamedTuple

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer, set_seed

TASKS, REPEATS, BATCH = 120, 3, 20
SAMPLING = {"do_sample": True, "temperature": 0.7, "top_k": 50, "max_new_tokens": 12}
MODELS = {
    "flan-t5-small": "google/flan-t5-small",
    "flan-t5-base": "google/flan-t5-base",
    "smollm2-135m": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "gpt2": "openai-community/gpt2",
    "distilgpt2": "distilbert/distilgpt2",
}
EXAMPLES = "Q: Joe eats rice. Liz eats soup. Who eats soup?\nA: Liz\nQ: Which is colder, ice or fire?\nA: ice\n"
PROMPTS = {"plain": "Q: {question}\nA:", "examples": EXAMPLES + "Q: {question}\nA:"}

NAMES = ["Ann", "Bob", "Carl", "Dana", "Emma", "Fred", "Greg", "Helen", "Ivan", "Julia"]
COLOURS = ["red", "blue", "green", "yellow", "black", "white", "pink", "brown"]
THINGS = ["hat", "cup", "car", "bag", "pen", "box", "coat", "ball"]
ROOMS = ["kitchen", "garden", "office", "garage", "hall", "attic"]
GROUPS = {
    "an animal": ["horse", "tiger", "rabbit", "goat", "whale"],
    "a fruit": ["apple", "pear", "banana", "cherry", "mango"],
    "a tool": ["hammer", "drill", "wrench", "shovel", "chisel"],
    "a vehicle": ["truck", "bus", "train", "tractor", "van"],
}


class Task(NamedTuple):
    question: str
    answer: str
    possible: list[str]


def colour(rng):
    colours, things, asked = rng.sample(COLOURS, 3), rng.sample(THINGS, 3), rng.randrange(3)
    facts = " ".join(f"The {thing} is {shade}." for thing, shade in zip(things, colours, strict=True))
    return Task(f"{facts} What color is the {things[asked]}?", colours[asked], COLOURS)


def whereabouts(rng):
    (first, second), rooms = rng.sample(NAMES, 2), rng.sample(ROOMS, 3)
    movers = rng.sample([first, first, second], 3)
    moves = list(zip(movers, rooms, strict=True))
    facts = " ".join(f"{name} went to the {room}." for name, room in moves)
    return Task(f"{facts} Where is {first} now?", dict(moves)[first], ROOMS)


def order(rng):
    names = rng.sample(NAMES, 3)
    facts = " ".join(rng.sample([f"{names[i]} is taller than {names[i + 1]}." for i in (0, 1)], 2))
    word, answer = rng.choice([("tallest", names[0]), ("shortest", names[2])])
    return Task(f"{facts} Who is the {word}?", answer, names)


def addition(rng):
    """A reply may repeat the two numbers before it gives their sum."""
    a, b = rng.randint(1, 9), rng.randint(1, 9)
    return Task(f"What is {a} plus {b}?", str(a + b), [str(n) for n in range(100) if n not in (a, b)])


def category(rng):
    groups = rng.sample(list(GROUPS), 3)
    words, asked = [rng.choice(GROUPS[group]) for group in groups], rng.randrange(3)
    return Task(f"Which is {groups[asked]}: {words[0]}, {words[1]} or {words[2]}?", words[asked], words)


def generate_tasks():
    """Distinct questions, each of a kind drawn at random, so that they are a sample of what the script can ask."""
    rng, tasks = random.Random(0), {}
    while len(tasks) < TASKS:
        kind = rng.choice([colour, whereabouts, order, addition, category])
        task = kind(rng)
        tasks.setdefault(task.question, (f"{kind.__name__}-{len(tasks):03d}", task))
    return list(tasks.values())


def is_right(task, line):
    possible = {word.lower() for word in task.possible}
    named = (word for word in re.findall(r"\w+", line.lower()) if word in possible)
    return next(named, None) == task.answer.lower()


def replies(model, tokenizer, prompts):
    """For each prompt and repeat: the reply's first line, the tokens read, and the tokens written up to its end."""
    if tokenizer.chat_template:
        chats = [[{"role": "user", "content": prompt}] for prompt in prompts]
        prompts = tokenizer.apply_chat_template(chats, tokenize=False, add_generation_prompt=True)
    inputs = tokenizer(prompts, return_tensors="pt", padding=True)
    outputs = model.generate(**inputs, **SAMPLING, num_return_sequences=REPEATS, pad_token_id=tokenizer.pad_token_id)
    start = 1 if model.config.is_encoder_decoder else inputs["input_ids"].shape[1]
    read = inputs["attention_mask"].sum(dim=1).repeat_interleave(REPEATS).tolist()
    for tokens, input_tokens in zip(outputs[:, start:].tolist(), read, strict=True):
        for written in range(1, len(tokens) + 1):
            text = tokenizer.decode(tokens[:written], skip_special_tokens=True).lstrip()
            if tokens[written - 1] == tokenizer.eos_token_id or "\n" in text:
                break
        yield text.partition("\n")[0].strip(), input_tokens, written


def measure(arm, name, tasks):
    two_part = AutoConfig.from_pretrained(name).is_encoder_decoder
    model = (AutoModelForSeq2SeqLM if two_part else AutoModelForCausalLM).from_pretrained(name, dtype=torch.bfloat16)
    tokenizer = AutoTokenizer.from_pretrained(name, padding_side="right" if two_part else "left")
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    set_seed(0)
    for prompt, template in PROMPTS.items():
        for first in range(0, len(tasks), BATCH):
            batch = tasks[first : first + BATCH]
            answers = replies(model, tokenizer, [template.format(question=task.question) for _, task in batch])
            for row, (line, *tokens) in enumerate(answers):
                label, task = batch[row // REPEATS]
                yield arm, prompt, label, row % REPEATS, int(is_right(task, line)), *tokens, line


if __name__ == "__main__":
    by_length = sorted(generate_tasks(), key=lambda labelled: len(labelled[1].question))
    with Path(__file__).with_name("cells.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["model", "prompt", "task", "seed", "correct", "input_tokens", "output_tokens", "reply"])
        for arm, name in MODELS.items():
            writer.writerows(sorted(measure(arm, name, by_length)))
            file.flush()
