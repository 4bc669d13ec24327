package original

import (
	"encoding/json"
	"strconv"
)

// What is written in every round is appended by hand, since reflection would be
// most of a server's own work. The bytes are those of encoding/json.

// Marshal is for values of our own, all of which JSON can hold.
func Marshal(value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return text
}

// AppendInt appends some literal text, and then a number.
func AppendInt(text []byte, before string, number int) []byte {
	return strconv.AppendInt(append(text, before...), int64(number), 10)
}

// AppendList appends some literal text, and then a list.
func AppendList[T any](text []byte, before string, list []T, appendItem func(T, []byte) []byte) []byte {
	text = append(append(text, before...), '[')
	for i, item := range list {
		if i > 0 {
			text = append(text, ',')
		}
		text = appendItem(item, text)
	}
	return append(text, ']')
}

func appendString(text []byte, before, value string) []byte {
	text = append(text, before...)
	for _, c := range []byte(value) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' || c == '<' || c == '>' || c == '&' {
			return append(text, Marshal(value)...)
		}
	}
	return append(append(append(text, '"'), value...), '"')
}

// Append adds the cell as JSON.
func (p Pos) Append(text []byte) []byte {
	return append(AppendInt(AppendInt(text, `{"x":`, p.X), `,"y":`, p.Y), '}')
}

func (b Bot) append(text []byte) []byte {
	text = appendString(AppendInt(text, `{"botId":`, b.ID), `,"name":`, b.Name)
	text = strconv.AppendBool(append(AppendInt(text, `,"teamId":`, b.TeamID), `,"alive":`...), b.Alive)
	text = b.Pos.Append(append(text, `,"pos":`...))
	return append(AppendInt(text, `,"hp":`, b.HP), '}')
}

// Append adds the team as JSON.
func (t Team) Append(text []byte) []byte {
	text = AppendInt(appendString(text, `{"name":`, t.Name), `,"teamId":`, t.ID)
	return append(AppendList(text, `,"bots":`, t.Bots, Bot.append), '}')
}
